-- One row for each source that a sync has read, failed to read, or not finished.
select
    source,
    arg_max(status, ran_at) filter (status <> 'imported') as status,
    max(ran_at) filter (status = 'ok') as last_good_at,
    coalesce(
        max(ran_at) filter (status = 'imported') > coalesce(last_good_at, '-infinity'), false
    ) as is_imported_since
from source_runs
group by source
having
    last_good_at is not null
    or arg_max(status, ran_at) filter (status in ('failed', 'unavailable')) = 'failed'
    -- A first sync that is under way or was killed.
    or (bool_or(status = 'running') and not bool_or(status = 'unavailable'));
