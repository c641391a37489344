-- Each record of the audit trail with its conversation. Sources disagree on what a score's
-- parent is, so requests and generations are both tried.
set variable has_verdicts = exists (from sf_content_categories) or exists (from sf_feedback);

create or replace temp table subjects as
with routes as (
    select id, id as request_id, session_key from sf_gateway_requests
    union all
    select generations.id, requests.id, requests.session_key
    from sf_generations as generations
    inner join sf_gateway_responses as responses on generations.response_id = responses.id
    inner join sf_gateway_requests as requests on responses.request_id = requests.id
    union all
    select generation_id, gateway_request_id, session_key
    from sf_steps
    inner join turn_facts using (interaction_key)
    where generation_id is not null and getvariable('has_verdicts')
)

select id as subject_id, min(request_id) as request_id, min(session_key) as session_key
from routes
group by id;
