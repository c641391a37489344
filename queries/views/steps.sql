-- One row for each step.
-- Needs: counted_steps
create temp view steps as
select
    steps.id as step_id,
    interactions.id as turn_id,
    interactions.session_id,
    steps.type,
    steps.name,
    steps.started_at,
    steps.ended_at,
    steps.failure_reason is not null as is_failed,
    steps.failure_reason as reason,
    steps.input,
    steps.output,
    case when steps.has_error_text then steps.error end as error
from counted_steps as steps
left join sf_interactions as interactions on steps.interaction_key = interactions.key;
