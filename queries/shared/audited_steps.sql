-- One row for each step of the conversations in the audit's scope.
create or replace temp view audited_steps as
select steps.*, agent, session_key, session_id
from sf_steps as steps
inner join turn_facts using (interaction_key)
where in_window(conversation_started_at) and is_wanted(agent, is_test);
