-- One row for each job.
create or replace temp table job_history as
select
    id,
    coalesce(class_name, '(unknown)') as class_name,
    type,
    status,
    failure_reason,
    errors,
    batches_processed,
    has_errors as has_error_column,
    status in ('Completed', 'Failed', 'Aborted') as is_finished,
    status = 'Completed' and coalesce(errors, 0) = 0 as is_success,
    created_at,
    completed_at,
    -- A job is known to be unfinished only as of the load that brought it, or the last sync.
    greatest(
        max(greatest(created_at, completed_at)) over (partition by load_id), $synced_at::timestamptz
    ) as seen_at,
    -- A batch job's start and finish are executions too.
    case
        when type = 'BatchApex' then coalesce(batches_processed, 0) + 2
        when type in ('Queueable', 'Future') or (type = 'ScheduledApex' and is_finished) then 1
        else 0
    end::bigint as executions
from counted_jobs;

create or replace temp view jobs as from job_history where in_window(created_at);

-- One row for each hour: the executions of the 24 hours to its end, by the jobs.
create or replace temp table hourly_use as
with spent as (
    select
        epoch(coalesce(completed_at, created_at))::bigint // 3600 + 1 as hour,
        sum(executions) as executions
    from job_history
    group by hour
),

hours as (
    select unnest(generate_series(min(hour), max(hour))) as hour
    from spent
    where
        hour between epoch(getvariable('since')) / 3600 - 24
            and epoch(getvariable('until')) / 3600 + 1
)

select
    to_timestamp(hour * 3600) as ended_at,
    coalesce(sum(executions) over (order by hour rows 23 preceding), 0)::bigint as executions,
    -- Until then the sum only fills up, which is no growth.
    row_number() over (order by hour) > 24 as is_whole_day
from hours
left join spent using (hour)
qualify ended_at > getvariable('since');
