-- One row for each local day with a factual response.
with quarters as (
    select
        make_timestamptz(epoch_us(started_at) // 900_000_000 * 900_000_000) as quarter_at,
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
