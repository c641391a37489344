-- One row for each class and type of job.
-- Needs: jobs
select
    class_name,
    type,
    count(*) filter (is_finished) as finished,
    count(*) filter (is_finished and not is_success) as failed,
    1 - failed / nullif(finished, 0) as success_rate,
    quantile_disc(seconds_between(created_at, completed_at), 0.5) filter (is_finished)
        as p50_seconds,
    quantile_disc(seconds_between(created_at, completed_at), 0.95) filter (is_finished)
        as p95_seconds
from jobs
group by class_name, type
order by failed desc, finished desc, class_name, type;
