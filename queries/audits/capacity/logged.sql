-- What the window has to go on.
select
    exists (from sf_apex_exceptions where in_window(occurred_at)) as has_exceptions,
    exists (from sf_log_limits where observed_at >= getvariable('since')) as has_debug_logs,
    exists (
        from turn_facts
        where
            error_reason like '% limit'
            and in_window(conversation_started_at)
            and is_wanted(agent, is_test)
    ) as has_breach_in_traces;
