-- Needs: audited_steps, breaker_states, guards
with kinds as (
    select agent, type, name, count(*) as calls
    from audited_steps
    where started_at >= getvariable('breakers_known_since')
    group by agent, type, name
)

select coalesce(sum(calls), 0)::bigint as calls
from kinds
where exists (
    from (select distinct service from breaker_states) where guards(service, agent, type, name)
);
