-- One row for each call to the model, in time order. A response that cannot be parsed is no outage.
select
    agent,
    epoch_ms(started_at) / 1000 as second,
    coalesce(failure_reason <> 'Malformed response', false) as is_failed
from audited_steps
where type = 'LLM_STEP' and started_at is not null
order by started_at, key;
