-- One row. At most five batch jobs run at once, so those that are open beyond five are waiting.
-- Needs: job_history, jobs
with batches as (
    select created_at, coalesce(completed_at, if(is_finished, created_at, seen_at)) as closed_at
    from job_history
    where type = 'BatchApex'
),

changes as (
    select created_at as happened_at, 1 as change from batches
    union all
    select closed_at + interval 1 microsecond, -1 from batches
),

open_jobs as (
    select happened_at, sum(change) over (order by happened_at) as open from changes
),

depths as (
    select observed_at as happened_at, count(*) as depth
    from sf_flex_queue
    where is_snapshot_in_scope(observed_at)
    group by observed_at
    union all
    select happened_at, open - 5 from open_jobs where in_window(happened_at)
    union all
    select max(seen_at), count(*) from jobs where status = 'Holding' group by seen_at
)

select
    (select count(*) from jobs) as jobs,
    (select count(*) from jobs where not has_error_column and type = 'BatchApex') as blind_batches,
    exists (from jobs where type = 'BatchApex' and status = 'Completed' and completed_at is null)
        as lacks_ends,
    exists (
        from jobs where type = 'BatchApex' and status = 'Completed' and batches_processed is null
    ) as lacks_batches,
    (select coalesce(max(open), 0)::bigint from open_jobs where in_window(happened_at))
        as open_batches,
    greatest(max(depth), 0)::bigint as depth,
    arg_max(happened_at, (depth, happened_at)) as deepest_at
from depths;
