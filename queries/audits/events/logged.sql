-- Which of the log's optional columns are filled.
-- Needs: counted_events
select
    exists (
        from counted_events where role = 'RECEIVED' and status is not null and in_window(occurred_at)
    ) as has_outcomes,
    exists (
        from counted_events
        where
            role = 'RECEIVED'
            and step is not null
            and correlation_id is not null
            and in_window(occurred_at)
    ) as has_steps,
    (
        select count(*) from counted_events
        where
            in_window(occurred_at)
            and (event_uuid is null or coalesce(role, '') not in ('PUBLISHED', 'RECEIVED'))
    ) as unusable;
