-- One row for each event, by the log or by the bus.
-- Needs: counted_events
create or replace temp table published as
select
    event_uuid,
    min(event_type) as event_type,
    min(occurred_at) as published_at,
    bool_or(is_logged) as is_logged,
    bool_or(not is_logged) as is_on_bus
from (
    select event_uuid, event_type, occurred_at, true as is_logged
    from counted_events
    where role = 'PUBLISHED'
    union all
    select event_uuid, event_type, published_at, false from sf_bus_events
    where published_at >= getvariable('log_started_at')
)
where event_uuid is not null
group by event_uuid;
