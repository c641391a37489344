-- Whether a period could have a figure from each audit.
select
    exists (from conversation_facts where started_at >= $since and started_at < $until)
        as reliability,
    exists (
        from judged_responses
        where started_at >= $since and started_at < $until and label is not null
    ) as grounding,
    exists (from sf_event_log where occurred_at >= $since and occurred_at < $until) as events;
