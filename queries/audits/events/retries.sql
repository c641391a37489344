-- One row for each event type and subscriber that logs outcomes. A retry is a new event of the same
-- type and correlation id, and may come at half to twice its time, to allow for jitter and queues.
-- Needs: counted_events, missed_requests, outcomes
with attempts as (
    select
        event_type,
        subscriber,
        coalesce(correlation_id, event_uuid) as request,
        step,
        try as attempt,
        min(occurred_at) as tried_at,
        bool_or(outcome in ('succeeded', 'completed')) as is_success,
        bool_or(outcome = 'dead') as is_dead,
        max(occurred_at) filter (outcome = 'failed') as failed_at,
        max(occurred_at) filter (outcome in ('succeeded', 'completed', 'dead')) as ended_at,
        bool_or(outcome = 'unknown') as is_unknown,
        bool_and(outcome = 'dead') as is_only_dead,
        count(outcome) > 0 as has_outcome
    from outcomes
    where status is not null or outcomes.attempt is not null
    group by event_type, subscriber, request, step, try
),

paced as (
    select
        *,
        attempt - least(min(attempt) over (partition by event_type, subscriber, request, step), 1)
            as retry,
        case when lag(attempt) over in_order = attempt - 1 and is_only_dead is not true then
            seconds_between(lag(tried_at) over in_order, tried_at)
        end as waited,
        ($backoff_seconds::double[])[least(greatest(retry, 1), len($backoff_seconds::double[]))]
            as due
    from attempts
    window in_order as (partition by event_type, subscriber, request, step order by attempt)
),

requests as (
    select
        event_type,
        subscriber,
        request,
        min(tried_at) as started_at,
        coalesce(max(retry) filter (is_only_dead is not true), 0) as retries,
        count(*) filter (waited < due / 2) as early,
        count(*) filter (waited > 2 * due + 60) as late,
        bool_or(has_outcome) as has_outcome,
        bool_or(is_dead) is true and bool_or(is_success) is not true as is_dead_letter,
        bool_or(is_unknown) as is_unknown,
        max(failed_at) > coalesce(max(ended_at), '-infinity')
        and seconds_between(max(failed_at), getvariable('log_ended_at'))
            > 2 * list_max($backoff_seconds::double[]) + 60 as has_vanished
    from paced
    group by event_type, subscriber, request, step
)

select
    event_type,
    subscriber,
    count(*) as requests,
    count(*) filter (has_outcome) as with_outcome,
    count(*) filter (is_unknown) as with_unknown_status,
    sum(retries)::bigint as retries,
    sum(early)::bigint as too_early,
    sum(late)::bigint as too_late,
    count(*) filter (requests.retries > $most_retries) as over_retry_limit,
    count(*) filter (is_dead_letter) as dead_letters,
    count(*) filter (has_vanished) as vanished,
    count(*) filter (has_vanished and (request, subscriber) in (
        select (correlation_id, subscriber) from missed_requests
    )) as retries_missed,
    arg_max(
        request,
        (
            has_vanished is true,
            requests.retries > $most_retries,
            early + late,
            is_dead_letter,
            request
        ),
        2
    ) as example_requests
from requests
where in_window(started_at)
group by event_type, subscriber
order by vanished desc, retries desc, event_type, subscriber;
