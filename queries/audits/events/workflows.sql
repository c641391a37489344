-- One row for each state and last checkpoint of the correlation ids that log steps.
-- Needs: workflows
select
    state,
    checkpoint,
    count(*) as workflows,
    count(*) filter (is_resumed) as resumed,
    min(correlation_id, 2) as example_workflows
from workflows
where in_window(started_at)
group by state, checkpoint
order by state <> 'stalled', workflows desc, state, checkpoint;
