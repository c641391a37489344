-- One row for each class. Jobs name no parent, so a chain is a run of queueables
-- each created as the last one ended, and a poller is a class that keeps a beat.
-- Needs: jobs
with paced as (
    select
        *,
        seconds_between(lag(created_at) over by_time, created_at) as gap_seconds,
        type = 'Queueable' and abs(seconds_between(lag(completed_at) over by_time, created_at)) <= 2
            as is_link
    from jobs
    window by_time as (partition by class_name, type order by created_at, id)
),

chained as (
    select
        *,
        count(*) filter (is_link is not true) over (
            partition by class_name, type order by created_at, id
        ) as chain
    from paced
),

measured as (
    select *, count(*) over (partition by class_name, type, chain) as chain_length from chained
)

select
    class_name,
    type,
    count(*) as jobs,
    sum(executions)::bigint as executions,
    sum(executions) / nullif(sum(sum(executions)) over (), 0) as executions_share,
    max(chain_length) as longest_chain,
    case
        when count(*) >= 100
            and median(gap_seconds) between 5 and 300
            and quantile_disc(gap_seconds, 0.9) <= 1.25 * quantile_disc(gap_seconds, 0.1)
            then median(gap_seconds)
    end as polls_every_seconds
from measured
group by class_name, type
order by executions desc, class_name, type;
