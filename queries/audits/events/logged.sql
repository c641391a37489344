-- Which of the log's optional columns are filled.
select
    exists (
        from sf_event_log where role = 'RECEIVED' and status is not null and in_window(occurred_at)
    ) as has_outcomes,
    exists (
        from sf_event_log
        where
            role = 'RECEIVED'
            and step is not null
            and correlation_id is not null
            and in_window(occurred_at)
    ) as has_steps,
    (
        select count(*) from sf_event_log
        where
            in_window(occurred_at)
            and (event_uuid is null or coalesce(role, '') not in ('PUBLISHED', 'RECEIVED'))
    ) as unusable;
