-- One row for each call in the audit trail.
-- Needs: owners
create or replace temp table requests as
select
    id,
    owners.session_id,
    coalesce(agent, '(no agent)') as agent,
    coalesce(model, '(unknown)') as model,
    prompt_tokens,
    completion_tokens,
    is_masking_on,
    unmasked_kinds, created_at
from sf_gateway_requests
left join owners using (session_key)
where in_window(created_at) and is_wanted(coalesce(agent, '(no agent)'), is_test);
