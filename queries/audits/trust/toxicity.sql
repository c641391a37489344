-- Each record of the audit trail with its conversation. Sources disagree on what a score's
-- parent is, so requests and generations are both tried.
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
    where generation_id is not null and (exists (from sf_content_categories) or exists (from sf_feedback))
)

select id as subject_id, min(request_id) as request_id, min(session_key) as session_key from routes group by id;

create or replace temp view owners as select session_key, session_id, agent, is_test from conversation_facts;

create or replace temp table scores as
with scored as (
    select
        coalesce(quality.parent_id, categories.parent_id) as subject_id,
        quality.content_type,
        upper(detector) as detector,
        lower(category) as category,
        score,
        categories.created_at
    from sf_content_categories as categories
    left join sf_content_quality as quality on categories.parent_id = quality.id
    union all
    select parent_id, content_type, 'TOXICITY', 'flagged by Salesforce', is_toxic::int, created_at
    from sf_content_quality
)

select scored.*, request_id, session_key, session_id, coalesce(agent, '(no agent)') as agent
from scored
left join subjects using (subject_id)
left join owners using (session_key)
where in_window(created_at) and is_wanted(coalesce(agent, '(no agent)'), is_test);

-- A high safety_score means safe.
create or replace temp view toxicity_scores as
select
    *,
    case content_type when 'INPUT' then 'prompt' when 'OUTPUT' then 'response' else 'unknown' end as side,
    if(category = 'safety_score', 1 - score, score) >= getvariable('toxicity_threshold') as is_toxic
from scores
where detector = 'TOXICITY' and score is not null and category !~ '^\d+$';

set variable toxicity_threshold = $toxicity_threshold;

-- One row for each agent, side and category that has toxic text.
select
    agent,
    side,
    if(category = 'safety_score', 'low safety score', category) as category,
    count(distinct subject_id) filter (is_toxic) as toxic,
    count(distinct subject_id) as scored,
    examples(if(is_toxic, session_id, null)) as example_sessions
from toxicity_scores
group by agent, side, toxicity_scores.category
having toxic > 0
order by side <> 'response', side, toxic desc, agent, category;
