-- One row for each agent whose newest turns, in three conversations or more,
-- all still wait for a reply.
-- Needs: audited_turns
with recent as (
    select
        agent,
        session_id,
        asked_at,
        lacks_reply,
        max(asked_at) filter (not lacks_reply) over (partition by agent) as answered_at
    from audited_turns
    where asked_at >= getvariable('pending_since')
)

select
    agent,
    min(asked_at) as started_at,
    count(*) as turns,
    count(distinct session_id) as conversations,
    examples(session_id) as example_sessions
from recent
where lacks_reply and asked_at > coalesce(answered_at, '-infinity')
group by agent
having count(distinct session_id) >= 3
order by agent;
