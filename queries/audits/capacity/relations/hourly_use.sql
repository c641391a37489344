-- One row for each hour: the executions of the 24 hours to its end, by the jobs.
-- Needs: job_history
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
