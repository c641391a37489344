-- One row for each cause and class of jobs that did not succeed.
-- Needs: jobs
select
    coalesce(if(status = 'Aborted', 'Aborted', failure_reason), 'No reason given') as cause,
    class_name,
    type,
    count(*) as jobs,
    max(created_at) as last_at,
    min(id, 2) as example_jobs
from jobs
where is_finished and not is_success
group by cause, class_name, type
order by jobs desc, cause, class_name, type;
