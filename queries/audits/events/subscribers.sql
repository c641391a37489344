-- One row for each trigger or flow in the newest snapshot. One is frozen when its position
-- has not moved for an hour or more, though events of its type were published meanwhile.
-- Needs: published
with seen as (
    from sf_subscribers
    where observed_at >= getvariable('since')
),

latest as (
    from seen where observed_at = (select arg_min(observed_at, snapshot_rank(observed_at)) from seen)
)

select
    name as subscriber,
    topic as event_type,
    status,
    retries::bigint as retries,
    exists (
        from seen
        inner join published on seen.topic = published.event_type
        where
            (seen.name, seen.topic, seen.last_processed)
            = (latest.name, latest.topic, latest.last_processed)
            and seen.last_processed is not null
            and seen.external_id is not distinct from latest.external_id
            and published_at between seen.observed_at and latest.observed_at - interval 1 hour
    ) as is_frozen,
    timezone($zone, observed_at)::date as seen_on
from latest
order by status = 'Running', event_type, subscriber;
