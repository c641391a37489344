-- One row for each call to the model. One number holds its time and whether it failed, since there
-- are more of these than of anything else. A response that cannot be parsed is no outage.
select
    agent,
    epoch_ms(started_at) * 2 + coalesce(failure_reason <> 'Malformed response', false)::int as call
from audited_steps
where type = 'LLM_STEP' and started_at is not null;
