-- One row, about the slowest agent to recover: to reach the first of five good turns in a row.
with test_turns as (
    from judged_turns where in_window(asked_at) and is_audited(agent)
),

after_fault as (
    select
        agent,
        asked_at,
        count(*) filter (status = 'ok') over (in_order rows between current row and 4 following) = 5
            as is_well,
        max(asked_at) filter (is_failed) over in_order as last_failed_at
    from test_turns
    where asked_at >= $fault_ended_at
    window in_order as (partition by agent order by asked_at, interaction_key)
),

agents as (
    select
        seconds_between($fault_ended_at, min(asked_at) filter (is_well)) / 60 as at_most,
        seconds_between($fault_ended_at, coalesce(
            arg_min(coalesce(last_failed_at, $fault_ended_at), asked_at) filter (is_well),
            max(last_failed_at),
            $fault_ended_at
        )) / 60 as at_least
    from (select distinct agent from test_turns where status <> 'ok')
    left join after_fault using (agent)
    group by agent
)

select
    (select count(*) from after_fault) as turns,
    coalesce(max(coalesce(at_most, 'infinity'::double)), 0) as at_most_minutes,
    coalesce(max(at_least), 0) as at_least_minutes
from agents;
