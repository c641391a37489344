-- One row for each agent and model. Healthy calls can report no tokens, so those are counted apart.
create or replace temp table requests as
select
    id,
    owners.session_id,
    coalesce(agent, '(no agent)') as agent,
    coalesce(model, '(unknown)') as model,
    prompt_tokens,
    completion_tokens,
    is_masking_on,
    unmasked_kinds
from sf_gateway_requests
left join owners using (session_key)
where in_window(created_at) and is_wanted(coalesce(agent, '(no agent)'), is_test);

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
