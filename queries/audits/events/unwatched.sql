-- One row for each event type in the window that nobody is known to expect, or that has receipts
-- alone.
-- Needs: expected, published, receipts
with counts as (
    select event_type, count(*) as published, 0 as receipts
    from published
    where in_window(published_at)
    group by event_type
    union all
    select event_type, 0, count(*) from receipts where in_window(occurred_at) group by event_type
)

select event_type, sum(published)::bigint as published, sum(receipts)::bigint as receipts
from counts
group by event_type
having
    sum(published) = 0
    or event_type not in (
        select event_type from expected union all select unnest($named_types::varchar[])
    )
order by event_type;
