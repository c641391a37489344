-- One row for each agent and outcome.
-- Needs: tallies
select
    agent,
    outcome,
    case is_success when true then 'success' when false then 'failure' else 'left out' end
        as counts_as,
    sum(tally)::bigint as conversations,
    coalesce(sum(tally) filter (is_doubtful), 0)::bigint as doubtful,
    coalesce(sum(tally) filter (reason_code = 'unconfirmed'), 0)::bigint as unconfirmed
from tallies
group by agent, outcome, is_success
order by agent, is_success desc nulls last, outcome;
