-- One row for each topic that has been read: where to resume, and the time up to
-- which earlier reads account for it, as seen whole or as lost.
with reads as (
    select
        event_type,
        arg_max_null(checkpoint, observed_at) as checkpoint,
        arg_max(coalesce(whole_until, lost_until), observed_at) as accounted_until,
        min(observed_at) filter (checkpoint is not null) as first_read_at
    from sf_bus_captures
    group by event_type
),

events as (
    select event_type, min(published_at) as first_event_at
    from sf_bus_events
    group by event_type
)

select reads.*, events.first_event_at
from reads
left join events using (event_type);
