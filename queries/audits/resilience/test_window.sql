-- One row, about a test's window or its baseline. Test traffic counts. A turn that was never
-- answered is slower than any that was, and one that is unsettled may yet turn out so.
with turns as (
    select
        count(*) as turns,
        count(wait_seconds) as answered,
        quantile_disc(
            coalesce(wait_seconds, if(status = 'timeout', 'infinity'::double, null)), 0.95
        ) as p95_seconds,
        quantile_disc(coalesce(wait_seconds, 'infinity'::double), 0.95) as worst_p95_seconds
    from judged_turns
    where in_window(asked_at) and is_audited(agent)
),

outcomes as (
    select
        count(*) filter (is_success) as successes,
        count(is_success) as judged,
        count(*) filter (outcome in ('pending', 'incomplete')) as unsettled
    from judged_conversations
    where in_window(started_at) and is_audited(agent)
),

breakers as (
    select
        count(distinct service) as breakers,
        seconds_between($fault_started_at, min(occurred_at) filter (
            state = 'OPEN' and occurred_at >= $fault_started_at and in_window(occurred_at)
        )) as trip_seconds
    from sf_breaker_log
    where service = coalesce($breaker::varchar, service)
)

from turns, outcomes, breakers;
