-- One row for each source that a sync has read from, failed to read, or not finished.
with runs as (
    select
        source,
        arg_max(status, ran_at) as status,
        max(ran_at) filter (status = 'ok') as last_good_at
    from source_runs
    group by source
    having
        source in (select source from source_origins)
        or coalesce(arg_max(status, ran_at) filter (status <> 'running'), 'failed') = 'failed'
),

imports as (
    select source, max(ended_at) as imported_until
    from source_spans
    where kind = 'imported'
    group by source
)

select
    runs.*,
    coalesce(imported_until > coalesce(last_good_at, '-infinity'), false) as is_imported_since
from runs
left join imports using (source);
