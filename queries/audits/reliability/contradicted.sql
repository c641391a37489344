-- One row for each agent whose completed conversations have a task-resolution verdict.
select
    agent,
    count(*) as with_verdict,
    count(*) filter (task_resolution = 'UNRESOLVED') as contradicted,
    coalesce(min(session_id, 3), []) as example_sessions
from audited
where outcome = 'completed' and task_resolution is not null
group by agent
order by agent;
