-- One row. The agents have recovered at the first of five good turns in a row.
with after_fault as (
    select
        asked_at,
        count(*) filter (not is_failed) over (order by asked_at, interaction_key rows between current row and 4 following)
            as good_ahead,
        max(asked_at) filter (is_failed) over (order by asked_at, interaction_key) as last_failed_at
    from judged_turns
    where asked_at >= $fault_ended_at and in_window(asked_at) and is_audited(agent) and status <> 'incomplete'
)

select
    count(*) as turns,
    seconds_between($fault_ended_at, min(asked_at) filter (good_ahead = 5)) / 60 as at_most_minutes,
    coalesce(seconds_between($fault_ended_at, coalesce(
        arg_min_null(coalesce(last_failed_at, $fault_ended_at), asked_at) filter (good_ahead = 5), max(last_failed_at)
    )) / 60, 0) as at_least_minutes
from after_fault;
