-- Turns that are known only by their steps. Where messages are loaded, only a failed step can show
-- a loss that its conversation does not.
create or replace temp table loose_turns as
with suspects as materialized (
    select distinct interaction_key
    from sf_steps
    where
        (failure_reason is not null or not getvariable('has_messages'))
        and interaction_key is not null
        and in_window(started_at)
)

from suspects except select key from sf_interactions where key in (from suspects);
