-- One row for each event and each subscriber that should get it. Events are matched
-- by their UUID, since a jump between replay ids proves nothing.
set variable log_started_at = (select min(occurred_at) from sf_event_log);
set variable log_ended_at = (select max(occurred_at) from sf_event_log);

create or replace temp view receipts as from sf_event_log where role = 'RECEIVED';

create or replace temp table published as
select
    event_uuid,
    min(event_type) as event_type,
    min(occurred_at) as published_at,
    bool_or(is_logged) as is_logged,
    bool_or(not is_logged) as is_on_bus
from (
    select event_uuid, event_type, occurred_at, true as is_logged from sf_event_log where role = 'PUBLISHED'
    union all
    select event_uuid, event_type, published_at, false from sf_bus_events
    where published_at >= getvariable('log_started_at')
)
where event_uuid is not null
group by event_uuid;

create or replace temp table expected as
with named as (
    select unnest($named::struct(event_type varchar, subscriber varchar)[], max_depth := 2)
)

select *, '-infinity'::timestamptz as expected_since, true as is_named from named
union all
select event_type, subscriber, min(occurred_at), false
from receipts
where event_type not in (select unnest($named_types::varchar[]))
group by event_type, subscriber;

create or replace temp table deliveries as
with first_receipts as (
    select event_uuid, subscriber, min(occurred_at) as received_at, arg_min(replay_id, (occurred_at, id)) as replay_id
    from receipts
    group by event_uuid, subscriber
)

select
    published.*,
    expected.subscriber,
    is_named,
    received_at,
    replay_id,
    greatest(seconds_between(published_at, received_at), if(received_at is null, null, 0)) as lag_seconds,
    lag_seconds > $late_after_minutes * 60 as is_late,
    received_at is null
    and seconds_between(published_at, getvariable('log_ended_at')) > $late_after_minutes * 60 as is_gap
from published
inner join expected using (event_type)
left join first_receipts
    on published.event_uuid = first_receipts.event_uuid
    and expected.subscriber is not distinct from first_receipts.subscriber
where published_at >= expected_since or received_at is not null;

-- The result has one row for each event type and subscriber.
with totals as (
    select
        event_type,
        subscriber,
        count(*) filter (is_gap or received_at is not null) as due,
        count(*) filter (is_gap) as gaps,
        count(*) filter (received_at is null and not is_gap) as awaited,
        count(*) filter (is_late) as late,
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
            row_number() over (partition by event_uuid, subscriber, attempt, step order by occurred_at, key) as place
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
    p95_seconds
from (
    select event_type, subscriber, bool_or(is_named) as is_named
    from (select event_type, subscriber, is_named from expected union select event_type, subscriber, false from repeats)
    group by event_type, subscriber
) as expected
left join totals on (expected.event_type, expected.subscriber) is not distinct from (totals.event_type, totals.subscriber)
left join repeats on (expected.event_type, expected.subscriber) is not distinct from (repeats.event_type, repeats.subscriber)
where is_named or totals.due > 0 or repeats.receipts > 0
order by gaps desc, duplicates desc, expected.event_type, expected.subscriber;
