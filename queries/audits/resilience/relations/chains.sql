-- One row for each chain.
-- Needs: tier_attempts
create or replace temp table chains as
select
    agent,
    session_id,
    bool_or(is_success) is true as is_served,
    arg_max(tier, depth) as last_tier,
    max(occurred_at) as ended_at
from tier_attempts
group by agent, session_id, correlation_id, chain;
