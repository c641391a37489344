-- One row for each agent: successes, then failures, then what is left out.
-- Needs: tallies
pivot (select agent, outcome, tally from tallies)
on outcome in (
    'completed', 'handoff',
    'error', 'timeout', 'forced_handoff', 'failed_handoff',
    'pending', 'incomplete', 'unengaged', 'test'
)
using coalesce(sum(tally), 0)::bigint
order by agent;
