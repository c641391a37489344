-- One row for each agent and last tier of the chains that no tier served.
-- Needs: chains
select
    agent,
    lower(last_tier) as last_tier,
    count(*) as chains,
    count(distinct session_id) as conversations,
    max(ended_at) as last_at,
    examples(session_id) as example_sessions
from chains
where not is_served
group by agent, last_tier
order by chains desc, agent, last_tier;
