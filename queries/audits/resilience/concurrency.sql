-- One row for each band of conversations that were going on at once, doubling in size.
with conversations as (
    select started_at, last_row_at from conversation_facts
    where last_row_at >= getvariable('since') and started_at < getvariable('until')
),

moments as (
    select started_at as happened_at, 1 as change, null as wait_seconds from conversations
    union all
    select last_row_at + interval 1 microsecond, -1, null from conversations
    union all
    select asked_at, 0, wait_seconds
    from judged_turns
    where in_window(asked_at) and is_audited(agent)
),

counted as (
    select
        wait_seconds,
        (2 ** ceil(log2(greatest(sum(change) over (order by happened_at), 1))))::bigint
            as concurrent_up_to
    from moments
)

select
    $test::varchar as test,
    concurrent_up_to,
    count(*) as turns,
    quantile_disc(wait_seconds, 0.95) as p95_seconds,
    quantile_disc(wait_seconds, 0.99) as p99_seconds
from counted
where wait_seconds is not null
group by concurrent_up_to
order by concurrent_up_to;
