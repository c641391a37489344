-- One row for each agent and version with imported test results.
select
    agent,
    version,
    count(*) as tests,
    count(*) filter (result = 'pass') as passed,
    count(*) filter (result = 'fail') as failed,
    count(*) filter (result = 'unchecked') as unchecked,
    examples(if(result = 'fail', session_id, null)) as example_sessions
from test_results
where in_window(tested_at) and is_audited(agent)
group by agent, version
order by agent, version;
