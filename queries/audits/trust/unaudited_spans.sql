-- One row for each run of hours in which ten or more calls were made and none has a record.
-- Needs: hourly_calls
with runs as (
    select *, count(*) filter (audited > 0) over (order by hour) as run from hourly_calls
)

select
    min(first_at) as started_at,
    max(last_at) as ended_at,
    sum(calls)::bigint as calls,
    run < (select max(run) from runs) as is_over
from runs
where audited = 0
group by run
having sum(calls) >= 10
order by started_at;
