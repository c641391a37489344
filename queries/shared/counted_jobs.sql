-- A batch job's workers are parts of it, and tests are nobody's work.
create or replace temp view counted_jobs as
from sf_async_jobs
where
    type not in ('BatchApexWorker', 'TestRequest', 'TestWorker')
    and not is_future(greatest(created_at, completed_at));
