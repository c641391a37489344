-- One row for each of these ids that is a session, with the conversation that has it.
create or replace temp table shown as
select asked_id, coalesce(conversation_key, to_key(asked_id)) as session_key
from (select unnest($session_ids::varchar[]) as asked_id)
left join sub_sessions on sub_sessions.session_key = to_key(asked_id);

select
    asked_id, session_key::varchar as conversation,
    session_id, agent, version, channel, started_at, outcome, reason, end_reason,
    test, result as test_result, failed_checks
from judged_conversations
inner join shown using (session_key)
left join (select * exclude (agent, version) from test_results) using (session_id);
