-- What the window has to go on.
select
    exists (from sf_apex_exceptions where in_window(occurred_at)) as has_exceptions,
    exists (
        from sf_log_limits
        where observed_at >= getvariable('since') and snapshot_rank(observed_at) is not null
    ) as has_debug_logs;
