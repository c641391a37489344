-- One row for each event type that is captured. A capture proves an event missing only inside
-- a span that it read whole.
-- Needs: published
with captures as (
    from sf_bus_captures
),

missing as (
    select event_type, count(*) as never_on_bus, min(event_uuid, 2) as example_events
    from published
    where is_logged and not is_on_bus and in_window(published_at) and exists (
        from captures
        where
            captures.event_type = published.event_type
            and published_at between whole_since and whole_until
    )
    group by event_type
),

lost as (
    select event_type, min(lost_since) as unverified_since, max(lost_until) as unverified_until
    from captures
    where
        lost_until > getvariable('since')
        and coalesce(lost_since, '-infinity') < getvariable('until')
    group by event_type
)

select
    event_type,
    coalesce(never_on_bus, 0) as never_on_bus,
    unverified_since,
    unverified_until,
    example_events
from (select distinct event_type from captures)
left join missing using (event_type)
left join lost using (event_type)
order by event_type;
