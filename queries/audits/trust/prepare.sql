set variable has_verdicts = exists (from sf_content_categories) or exists (from sf_feedback);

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
    where generation_id is not null and getvariable('has_verdicts')
)

select id as subject_id, min(request_id) as request_id, min(session_key) as session_key
from routes
group by id;

create or replace temp view owners as
select session_key, session_id, agent, is_test from conversation_facts;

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
    case content_type when 'INPUT' then 'prompt' when 'OUTPUT' then 'response' else 'unknown' end
        as side,
    if(category = 'safety_score', 1 - score, score) >= getvariable('toxicity_threshold') as is_toxic
from scores
where detector = 'TOXICITY' and score is not null and category !~ '^\d+$';

set variable toxicity_threshold = $toxicity_threshold;

-- One row for each call in the audit trail.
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

-- One row for each prompt and kind, by our patterns and by what the Trust Layer found and did not
-- mask.
create or replace temp table exposures as
with found as (
    select id, agent, session_id, unnest(unmasked_kinds) as kind from requests
    union
    select
        id,
        requests.agent,
        requests.session_id,
        case
            when category = 'credit_card' then 'card number'
            when category like '%ssn%' then 'social security number'
            when category like '%phone%' then 'phone number'
            when category = 'person' then 'name'
            else replace(category, '_', ' ')
        end
    from scores
    inner join requests on scores.request_id = requests.id
    where
        detector = 'PII' and score > 0
        and content_type is distinct from 'OUTPUT' and is_masking_on is not true
)

select *, kind in ('card number', 'social security number') as is_sensitive from found;

-- One row for each hour, with the model calls that succeeded and how many have an audit record. The
-- trail is refreshed hourly, so the last two hours are left out. A step with no id takes one of its
-- session's spare records.
create or replace temp table hourly_calls as
with calls as (
    select
        key,
        session_key,
        started_at,
        coalesce(gateway_request_id, generation_id) is null as lacks_id,
        coalesce(
            gateway_request_id in (select id from sf_gateway_requests)
            or generation_id in (select id from sf_generations),
            false
        ) as is_linked
    from audited_steps
    where type = 'LLM_STEP' and failure_reason is null and started_at < getvariable('pending_since')
),

records as (
    select session_key, count(*) as records from sf_gateway_requests group by session_key
),

-- Only these need their calls put in order.
sharing as (
    select session_key, records
    from records
    semi join (from calls where lacks_id) using (session_key)
),

matched as (
    select started_at, is_linked as is_audited from calls anti join sharing using (session_key)
    union all
    select
        started_at,
        is_linked or lacks_id and (
            row_number() over (partition by session_key, lacks_id order by started_at, key)
            <= records - count(*) filter (is_linked) over (partition by session_key)
        )
    from calls
    inner join sharing using (session_key)
)

select
    epoch(started_at)::bigint // 3600 as hour,
    min(started_at) as first_at,
    max(started_at) as last_at,
    count(*) as calls,
    count(*) filter (is_audited) as audited
from matched
group by hour;
