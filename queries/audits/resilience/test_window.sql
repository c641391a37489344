-- One row, about a test's window or its baseline. Test traffic counts.
select
    count(*) as turns,
    count(wait_seconds) as answered,
    -- A turn that was never answered is slower than any that was.
    quantile_disc(coalesce(wait_seconds, if(status = 'timeout', 'infinity'::double, null)), 0.95) as p95_seconds,
    (select count(*) from judged_conversations where is_success and in_window(started_at) and is_audited(agent))
        as successes,
    (select count(is_success) from judged_conversations where in_window(started_at) and is_audited(agent)) as judged,
    (select count(*) from sf_breaker_log) > 0 as has_breaker_log,
    (
        select seconds_between($fault_started_at, min(occurred_at)) from sf_breaker_log
        where state = 'OPEN' and occurred_at >= $fault_started_at and in_window(occurred_at)
    ) as trip_seconds
from judged_turns
where in_window(asked_at) and is_audited(agent);
