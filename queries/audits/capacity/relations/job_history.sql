-- One row for each job.
-- Needs: counted_jobs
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
        max(greatest(created_at, completed_at)) over (partition by load_id),
        (select max(ran_at) from source_runs where source = 'async_jobs' and status = 'ok')
    ) as seen_at,
    -- A batch job's start and finish are executions too.
    case
        when type = 'BatchApex' then coalesce(batches_processed, 0) + 2
        when type in ('Queueable', 'Future') or (type = 'ScheduledApex' and is_finished) then 1
        else 0
    end::bigint as executions
from counted_jobs;
