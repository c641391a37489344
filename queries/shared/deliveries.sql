-- One row for each event and each subscriber that should get it. Events are matched
-- by their UUID, since a jump between replay ids proves nothing.
-- Needs: counted_events, expected, published, receipts
create or replace temp table deliveries as
with first_receipts as (
    select
        event_uuid,
        subscriber,
        min(occurred_at) as received_at,
        arg_min(replay_id, (occurred_at, id)) as replay_id
    from receipts
    group by event_uuid, subscriber
)

select
    published.*,
    expected.subscriber,
    is_named,
    received_at,
    replay_id,
    greatest(seconds_between(published_at, received_at), if(received_at is null, null, 0))
        as lag_seconds,
    lag_seconds > $late_after_minutes * 60 as is_late,
    received_at is null
    and seconds_between(published_at, getvariable('log_ended_at')) > $late_after_minutes * 60
        as is_gap
from published
inner join expected using (event_type)
left join first_receipts
    on published.event_uuid = first_receipts.event_uuid
    and expected.subscriber is not distinct from first_receipts.subscriber
where published_at >= expected_since or received_at is not null;
