-- One row for each time that a subscriber logged nothing for longer than events are kept.
-- Needs: counted_events, hours_kept, receipts
with spans as (
    select
        event_type,
        subscriber,
        occurred_at as started_at,
        lead(occurred_at, 1, getvariable('log_ended_at')) over (
            partition by event_type, subscriber order by occurred_at
        ) as ended_at
    from receipts
)

select *, seconds_between(started_at, ended_at) as silent_seconds
from spans
where
    silent_seconds > 3600 * hours_kept(event_type)
    and ended_at > getvariable('since') and started_at < getvariable('until')
order by started_at, event_type, subscriber;
