-- One row for each event type and subscriber with gaps. A replay starts after the id that it
-- is given, so that is the id of the last event received before the first replayable gap.
-- Needs: deliveries, hours_kept
with gaps as (
    select
        *,
        published_at + to_hours(hours_kept(event_type)) as expires_at,
        expires_at > $now as is_replayable
    from deliveries
    where is_gap and in_window(published_at)
),

totals as (
    select
        event_type,
        subscriber,
        count(*) filter (is_replayable) as replayable,
        count(*) filter (not is_replayable) as lost,
        min(published_at) as first_at,
        max(published_at) as last_at,
        min(published_at) filter (is_replayable) as first_replayable_at,
        min(expires_at) filter (is_replayable) as replay_by,
        arg_min(event_uuid, (not is_replayable, published_at, event_uuid), 2) as example_events
    from gaps
    group by event_type, subscriber
)

select
    totals.* exclude (example_events),
    floor(seconds_between($now, replay_by) / 3600)::integer as hours_left,
    case when replayable > 0 then coalesce((
        select arg_max(replay_id, (published_at, replay_id))
        from deliveries
        where
            deliveries.event_type = totals.event_type
            and deliveries.subscriber is not distinct from totals.subscriber
            and published_at < first_replayable_at
            and published_at > $now - (replay_by - first_replayable_at)
    ), 'EARLIEST') end as resume_after,
    example_events
from totals
order by replay_by nulls last, lost desc, event_type, subscriber;
