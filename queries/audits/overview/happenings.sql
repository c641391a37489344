-- One row for each ten minutes, lane and name in the window. A limit breach can be in two sources,
-- so as in the capacity audit the larger count stands.
-- Needs: happenings
with counts as (
    select
        epoch(happened_at)::bigint // 600 as slot,
        lane,
        name,
        min(happened_at) as first_at,
        count(*) as times
    from happenings
    where in_window(happened_at)
    group by slot, lane, name, seen_in
)

select min(first_at) as happened_at, lane, name, max(times) as times
from counts
group by slot, lane, name
order by happened_at, lane, name;
