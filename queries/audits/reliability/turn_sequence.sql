-- One row for each user turn that is known to have failed or not.
-- Needs: culprit, turn_history
select
    agent,
    asked_at,
    is_failed,
    if(is_failed, culprit(error_step_type, error_step_name, cause), null) as culprit,
    hash(session_key) as conversation,
    -- One number sorts fastest. Turns that still tie differ in nothing that moves an incident.
    epoch_us(asked_at) * 2 + is_failed::int as place
from turn_history
where is_judged and not is_impossible_trace_time(asked_at);
