-- One row for each failed user turn, in or out of the window.
-- Needs: culprit, turn_history
create or replace temp table failed_turns as
select
    agent, session_id, conversation_started_at, asked_at, topic, cause, reason,
    error_step_name as step, error_step_type, error_step_key,
    culprit(error_step_type, error_step_name, cause) as culprit
from turn_history
where is_failed;
