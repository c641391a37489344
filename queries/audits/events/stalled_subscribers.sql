-- One row for each subscriber that missed the last five or more of its events.
-- Needs: deliveries
with last_receipts as (
    select
        *,
        max(published_at) filter (received_at is not null) over (
            partition by event_type, subscriber
        ) as last_at
    from deliveries
    where published_at < getvariable('until')
)

select event_type, subscriber, min(published_at) as since_at, count(*) as missed
from last_receipts
where is_gap and published_at > coalesce(last_at, '-infinity')
group by event_type, subscriber
having count(*) >= 5 and max(published_at) >= getvariable('since')
order by missed desc, event_type, subscriber;
