-- One row for each state and last checkpoint of the correlation ids that log steps. Stalled ones
-- are waiting for a subscriber if it missed the next event of most, or failed and never tried again.
-- Needs: missed_requests, workflows
with missed as (
    select correlation_id, min(subscriber) as missed_by from missed_requests group by correlation_id
),

held as (
    select *, if(state = 'stalled', coalesce(missed_by, failed_in), null) as held_by
    from workflows
    left join missed using (correlation_id)
    where in_window(started_at)
)

select
    state,
    checkpoint,
    count(*) as workflows,
    count(*) filter (is_resumed) as resumed,
    case when count(held_by) >= 0.8 * count(*) then mode(held_by order by held_by) end as waiting_for,
    min(correlation_id, 2) as example_workflows
from held
group by state, checkpoint
order by state <> 'stalled', workflows desc, state, checkpoint;
