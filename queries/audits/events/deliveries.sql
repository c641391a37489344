-- One row for each event type and subscriber.
-- Needs: deliveries, expected, receipts
with totals as (
    select
        event_type,
        subscriber,
        count(*) filter (is_gap or received_at is not null) as due,
        count(*) filter (is_gap) as gaps,
        count(*) filter (received_at is null and not is_gap) as awaited,
        count(*) filter (is_late) as late,
        max(received_at) filter (is_late) as last_late_at,
        quantile_disc(lag_seconds, 0.5) as p50_seconds,
        quantile_disc(lag_seconds, 0.95) as p95_seconds
    from deliveries
    where in_window(published_at)
    group by event_type, subscriber
),

repeats as (
    select event_type, subscriber, count(*) as receipts, count(*) filter (place > 1) as duplicates
    from (
        select
            *,
            row_number() over (
                partition by event_uuid, subscriber, attempt, step order by occurred_at, key
            ) as place
        from receipts
        where event_uuid is not null
    )
    where in_window(occurred_at)
    group by event_type, subscriber
)

select
    expected.event_type,
    expected.subscriber,
    is_named,
    coalesce(due, 0) as due,
    coalesce(gaps, 0) as gaps,
    coalesce(awaited, 0) as awaited,
    coalesce(late, 0) as late,
    coalesce(receipts, 0) as receipts,
    coalesce(duplicates, 0) as duplicates,
    p50_seconds,
    p95_seconds,
    last_late_at
from (
    select event_type, subscriber, bool_or(is_named) as is_named
    from (
        select event_type, subscriber, is_named
        from expected
        union
        select event_type, subscriber, false
        from repeats
    )
    group by event_type, subscriber
) as expected
left join totals
    on (expected.event_type, expected.subscriber)
    is not distinct from (totals.event_type, totals.subscriber)
left join repeats
    on (expected.event_type, expected.subscriber)
    is not distinct from (repeats.event_type, repeats.subscriber)
where is_named or totals.due > 0 or repeats.receipts > 0
order by gaps desc, duplicates desc, expected.event_type, expected.subscriber;
