-- One row for each agent: successes, then failures, then what is left out.
pivot (select agent, outcome from audited)
on outcome in (
    'completed', 'handoff',
    'error', 'timeout', 'forced_handoff', 'failed_handoff',
    'pending', 'incomplete', 'unengaged', 'test'
)
using count(*)
order by agent;
