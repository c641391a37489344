-- One row for each local day with a factual response.
-- Needs: factual
with quarters as (
    select
        floor_to_minutes(started_at, 15) as quarter_at,
        count(*) as responses,
        count(*) filter (not grounded) as flagged
    from factual
    group by quarter_at
)

select
    timezone($zone, quarter_at)::date as day,
    sum(responses)::bigint as responses,
    sum(flagged)::bigint as flagged
from quarters
group by day
order by day;
