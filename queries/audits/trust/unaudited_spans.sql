-- One row for each run of hours in which ten or more calls were made and none has a record.
with hours as (
    select
        epoch(started_at)::bigint // 3600 as hour,
        min(started_at) as first_at,
        max(started_at) as last_at,
        count(*) as calls,
        bool_or(is_audited) as has_record
    from model_calls
    group by hour
),

runs as (
    select *, count(*) filter (has_record) over (order by hour) as run from hours
)

select min(first_at) as started_at, max(last_at) as ended_at, sum(calls)::bigint as calls
from runs
where not has_record
group by run
having sum(calls) >= 10
order by started_at;
