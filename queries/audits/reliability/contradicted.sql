-- One row for each agent with successes that someone else has judged: Salesforce's
-- last task-resolution verdict, or the user's newest feedback.
-- Needs: audited, ratings
with successes as materialized (
    select agent, session_key, is_unresolved, is_bad
    from audited
    left join ratings using (session_key)
    where is_success and (is_unresolved is not null or is_bad is not null)
),

totals as (
    select
        agent,
        count(*) as with_verdict,
        count(*) filter (is_unresolved or is_bad) as contradicted,
        count(*) filter (is_unresolved) as unresolved,
        count(*) filter (is_bad) as rated_bad
    from successes
    group by agent
),

examples as (
    select agent, min(session_id, 3) as example_sessions
    from conversation_facts
    where session_key in (select session_key from successes where is_unresolved or is_bad)
    group by agent
)

select * replace (coalesce(example_sessions, []) as example_sessions)
from totals
left join examples using (agent)
order by agent;
