-- One row for each of these latency shifts, with the step whose time per turn grew the most. The
-- earlier time is that of the week before.
-- Needs: turn_history
with shifts as (
    select unnest(
        $shifts::struct(
            number integer, agent varchar, topic varchar, started_at timestamptz, last_at timestamptz
        )[],
        max_depth := 2
    )
),

turns as (
    select
        number,
        interaction_key,
        conversation_started_at >= shifts.started_at as is_during,
        count(*) over (partition by number, is_during) as turns
    from turn_history
    inner join shifts using (agent)
    where
        conversation_started_at between shifts.started_at - interval 7 days and last_at
        and (shifts.topic is null or shifts.topic = turn_history.topic)
        and not is_failed
),

growth as (
    select
        number,
        if(type = 'LLM_STEP', 'the model', name) as step,
        sum(seconds_between(started_at, ended_at) / turns * if(is_during, 1, -1)) as added_seconds
    from turns
    inner join sf_steps using (interaction_key)
    where type <> 'TRUST_GUARDRAILS_STEP' and is_groundedness_check(api_name) is not true
    group by number, step
)

select distinct on (number) number, step, added_seconds
from growth
where added_seconds > 0
order by number, round(added_seconds, 3) desc, step;
