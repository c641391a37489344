-- One row for each agent and model. Healthy calls can report no tokens, so those are counted apart.
-- Needs: requests
select
    agent,
    model,
    count(*) as calls,
    sum(prompt_tokens)::bigint as prompt_tokens,
    sum(completion_tokens)::bigint as completion_tokens,
    count(*) filter (coalesce(prompt_tokens, 0) = 0) as calls_without_tokens,
    count(*) filter (unmasked_kinds is null) as calls_without_prompt
from requests
group by agent, model
order by prompt_tokens desc nulls last, agent, model;
