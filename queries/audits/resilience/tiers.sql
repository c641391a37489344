-- One row for each tier.
-- Needs: chains, tier_attempts
select
    coalesce(['full agent', 'reduced context', 'rules', 'human'][depth], 'other') as tier,
    count(*) as attempts,
    count(*) filter (is_success) as served,
    served / attempts as success_rate,
    served / (select count(*) from chains) as served_share
from tier_attempts
group by depth
order by depth;
