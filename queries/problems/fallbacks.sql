-- One row for each tier below the full agent, with what it did for the affected conversations.
select lower(tier) as tier, count(*) as attempts, count(*) filter (is_success) as served
from sf_fallback_log
where
    tier <> 'PRIMARY'
    and occurred_at between $since and $until + interval 5 minutes
    and session_key in (select session_key from problem_turns where is_affected)
group by tier
order by list_position(['reduced', 'rules', 'human'], lower(tier)), tier;
