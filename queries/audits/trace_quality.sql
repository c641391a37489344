-- One row, about how complete and how exact the window's traces are.
-- Needs: whole_conversations
select
    1 - (select count(*) from whole_conversations where in_window(started_at))
    / (select nullif(count(*), 0) from conversation_facts where in_window(started_at))
        as incomplete_share,
    exists (
        from turn_facts
        where
            getvariable('has_rounded_times')
            and is_on_minutes
            and in_window(conversation_started_at)
            and is_wanted(agent, is_test)
    ) as lacks_seconds;
