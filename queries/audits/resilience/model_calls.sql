-- One row for each agent, with its calls to the model. There are so many that one number holds a
-- call's time and whether it failed. A response that cannot be parsed is no outage.
-- Needs: audited_steps
select
    agent,
    list(epoch_ms(started_at) * 2 + coalesce(failure_reason <> 'Malformed response', false)::int)
        as calls
from audited_steps
where type = 'LLM_STEP' and started_at is not null
group by agent
order by agent;
