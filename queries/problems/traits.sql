-- One row for each trait of the turns of that time, with how many with it and without it are affected.
-- Needs: skewed
with turns as (from problem_turns where is_during),

steps as (
    select interaction_key, type, name, input, gateway_request_id, record_hashes
    from sf_steps
    where interaction_key in (select interaction_key from turns)
),

traits as (
    select interaction_key, 'agent' as trait, agent as value from turns
    union select interaction_key, 'version', version from turns
    union select interaction_key, 'topic', topic from turns
    union select interaction_key, 'channel', channel from turns
    union select interaction_key, 'action', name from steps where type = 'ACTION_STEP'
    union
    -- A call that failed has no audit record, so the step's own input comes first.
    select
        interaction_key,
        'model',
        coalesce(
            nullif(regexp_extract(input, '"gen_ai\.request\.model"\s*:\s*"([\w.:/-]{1,80})"', 1), ''),
            requests.model
        )
    from steps
    left join sf_gateway_requests as requests on gateway_request_id = requests.id
    where type = 'LLM_STEP'
    union
    select interaction_key, 'skewed parent', parent_id
    from steps
    inner join skewed on list_contains(record_hashes, parent_hash)
),

-- A turn whose model is unknown says nothing of models.
known as (
    select trait, count(*) as turns, count(*) filter (is_affected) as affected
    from turns, (select distinct trait from traits) as kinds
    where
        trait <> 'model'
        or interaction_key in (select interaction_key from traits where trait = 'model' and value is not null)
    group by trait
)

select
    trait,
    value,
    count(*) as turns,
    count(*) filter (is_affected) as affected,
    any_value(known.turns) - count(*) as other_turns,
    any_value(known.affected) - count(*) filter (is_affected) as other_affected
from traits
inner join turns using (interaction_key)
inner join known using (trait)
where value is not null
group by trait, value
order by affected desc, trait, value;
