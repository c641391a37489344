-- One row for each step, with the seconds that it takes of an affected turn and of a sound one.
-- Checks run after the reply, and are left out.
with turns as (
    select interaction_key, is_affected, count(*) over (partition by is_affected) as turns
    from problem_turns
    where is_affected or is_sound
)

select
    if(type = 'LLM_STEP', 'the model', coalesce(name, lower(type))) as step,
    coalesce(sum(seconds_between(started_at, ended_at) / turns) filter (is_affected), 0)
        as affected_seconds,
    sum(seconds_between(started_at, ended_at) / turns) filter (not is_affected) as sound_seconds
from turns
inner join sf_steps using (interaction_key)
where type <> 'TRUST_GUARDRAILS_STEP' and is_groundedness_check(api_name) is not true
group by step
having affected_seconds >= 0.05

union all

select
    '(the whole wait)',
    avg(wait_seconds) filter (is_affected),
    avg(wait_seconds) filter (is_sound and not is_affected)
from problem_turns
having count(wait_seconds) filter (is_affected) > 0

order by affected_seconds desc, step;
