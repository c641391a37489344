-- One row for each prompt and kind, by our patterns and by what the Trust Layer found and did not
-- mask.
-- Needs: requests, scores
create or replace temp table exposures as
with found as (
    select id, agent, session_id, created_at, unnest(unmasked_kinds) as kind from requests
    union
    select
        id,
        requests.agent,
        requests.session_id,
        requests.created_at,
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
