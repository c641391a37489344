-- One row for each conversation that lacks none of its rows.
create or replace temp view whole_conversations as
select started_at
from conversation_facts
anti join missing_interactions using (session_key)
where not (
    lacks_session or lacks_interactions or lacks_steps or lacks_step_columns
    or (lacks_messages and getvariable('has_messages'))
);
