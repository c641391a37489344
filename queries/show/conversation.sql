-- At most one row: the conversation with this id.
set variable session_key = to_key($session_id);

select
    session_id, agent, version, channel, started_at, outcome, reason, end_reason
from judged_conversations
where session_key = getvariable('session_key');
