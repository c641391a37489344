-- One row for each class with jobs long unfinished. A schedule waits as Queued by design.
-- Needs: job_history
select
    class_name,
    type,
    status,
    count(*) as jobs,
    max(seconds_between(created_at, seen_at)) as longest_seconds,
    arg_min(id, (created_at, id), 2) as example_jobs
from job_history
where
    not is_finished
    and not (type = 'ScheduledApex' and status = 'Queued')
    and seen_at >= getvariable('since')
    and created_at < getvariable('until')
    and seconds_between(created_at, seen_at) > $stuck_after_hours * 3600
group by class_name, type, status
order by longest_seconds desc, class_name, type, status;
