-- One row for each session with rows that are newer than its scores, oldest first.
-- Needs: retrieved
with scored as (
    select session_key, load_id from scored_sessions where detector = $detector
),

other_evidence as (
    select session_key, load_id from sf_gateway_requests
    union all
    select session_key, greatest(load_id, record_load_id) from retrieved
),

stale as (
    select session_key
    from conversation_facts as conversations
    left join scored using (session_key)
    where conversations.load_id > coalesce(scored.load_id, -1)
    union
    select session_key
    from other_evidence
    inner join scored using (session_key)
    where other_evidence.load_id > scored.load_id
)

select session_key::varchar as session_key, (select last_load_id from afaudit_store) as load_id
from conversation_facts
where
    session_key in (from stale)
    and text_share > 0
    and started_at >= $since
    and started_at < $until
order by started_at, session_key
limit $most;
