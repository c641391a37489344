-- One row for each correlation id that logs steps.
-- Needs: counted_events, outcomes
create or replace temp table workflows as
with steps as (
    select
        *,
        coalesce(outcome, 'succeeded') in ('succeeded', 'completed') as is_done,
        seconds_between(
            lag(occurred_at) over (partition by correlation_id order by occurred_at), occurred_at
        ) > $stalled_after_minutes * 60 as follows_pause,
        count(*) filter (is_done) over (partition by correlation_id, subscriber, step) > 1
            as ran_twice
    from outcomes
    where step is not null and correlation_id is not null
)

select
    correlation_id,
    min(occurred_at) as started_at,
    coalesce(arg_max(step, (occurred_at, step)) filter (is_done), '(none)') as checkpoint,
    case
        when bool_or(if(
            len($final_steps::varchar[]) > 0,
            is_done and list_contains($final_steps::varchar[], step),
            outcome = 'completed'
        )) then 'completed'
        when bool_or(outcome = 'dead') then 'dead letter'
        when seconds_between(max(occurred_at), getvariable('log_ended_at'))
            > $stalled_after_minutes * 60 then 'stalled'
        else 'running'
    end as state,
    bool_or(outcome = 'resumed' or follows_pause) is true as is_resumed,
    if(
        arg_max_null(outcome, occurred_at) = 'failed', arg_max(subscriber, occurred_at), null
    ) as failed_in,
    list(distinct step) filter (ran_twice) as repeated_steps,
    count(distinct step) filter (outcome = 'completed') > 1 as ends_twice
from steps
group by correlation_id;
