-- One row for each agent and outcome.
select
    agent,
    outcome,
    case is_success when true then 'success' when false then 'failure' else 'left out' end
        as counts_as,
    count(*) as conversations,
    count(*) filter (is_doubtful) as doubtful
from audited
group by agent, outcome, is_success
order by agent, is_success desc nulls last, outcome;
