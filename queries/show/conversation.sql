-- At most one row: the conversation that has the session with this id.
set variable session_key = coalesce(
    (select conversation_key from sub_sessions where session_key = to_key($session_id)),
    to_key($session_id)
);

select
    session_id, agent, version, channel, started_at, outcome, reason, end_reason,
    test, result as test_result, failed_checks
from judged_conversations
left join (select * exclude (agent, version) from test_results) using (session_id)
where session_key = getvariable('session_key');
