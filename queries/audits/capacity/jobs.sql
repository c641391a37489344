-- One row for each class and type of job.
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
    greatest(max(greatest(created_at, completed_at)) over (partition by load_id), $synced_at::timestamptz)
        as seen_at,
    -- A batch job's start and finish are executions too.
    case
        when type = 'BatchApex' then coalesce(batches_processed, 0) + 2
        when type in ('Queueable', 'Future') or (type = 'ScheduledApex' and is_finished) then 1
        else 0
    end::bigint as executions
from sf_async_jobs
where type not in ('BatchApexWorker', 'TestRequest', 'TestWorker');

create or replace temp view jobs as from job_history where in_window(created_at);

select
    class_name,
    type,
    count(*) filter (is_finished) as finished,
    count(*) filter (is_finished and not is_success) as failed,
    1 - failed / nullif(finished, 0) as success_rate,
    quantile_disc(seconds_between(created_at, completed_at), 0.5) filter (is_finished) as p50_seconds,
    quantile_disc(seconds_between(created_at, completed_at), 0.95) filter (is_finished) as p95_seconds
from jobs
group by class_name, type
order by failed desc, finished desc, class_name, type;
