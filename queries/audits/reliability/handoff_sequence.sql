-- One row for each conversation that asked for a person. It has the columns of `turn_sequence`, so
-- that the search for incidents can read it.
-- Needs: history
select
    agent,
    started_at as asked_at,
    outcome = 'failed_handoff' as is_failed,
    hash(session_key) as conversation,
    epoch_us(started_at) * 2 + is_failed::int as place,
    reason_code,
    session_id
from history
where outcome like '%handoff' and is_audited(agent) and not is_impossible_trace_time(started_at);
