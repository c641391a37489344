-- One row for each step that succeeded more than once in a workflow.
-- Needs: workflows
select
    step,
    count(*) as workflows,
    max(started_at) as last_at,
    min(correlation_id, 2) as example_workflows
from (select unnest(repeated_steps) as step, correlation_id, started_at from workflows)
where in_window(started_at)
group by step
order by workflows desc, step;
