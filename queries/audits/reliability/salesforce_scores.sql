-- One row for each agent and outcome, with what Salesforce's own judges made of the same
-- conversations. Deflected and abandoned follow the formulas of Agent Analytics.
-- Needs: audited
with tags as (
    select
        tags.id as tag_id,
        tags.value as tag_value,
        lower(regexp_extract(definitions.name, '(?i)^(?:std_)?(deflection|abandonment|quality)_score', 1))
            as kind
    from sf_tags as tags
    inner join sf_tag_definitions as definitions on tags.definition_id = definitions.id
    where kind <> ''
),

-- A session, or one of its moments, can be scored again. The newest score counts.
scores as (
    select
        coalesce(to_key(associations.session_id), moments.session_key, turns.session_key)
            as scored_key,
        kind,
        arg_max(
            coalesce(tag_value, associations.value),
            (coalesce(associations.created_at, '-infinity'), associations.key)
        ) as value,
        max(associations.created_at) as scored_at
    from sf_tag_associations as associations
    inner join tags using (tag_id)
    left join sf_moments as moments on to_key(moment_id) = moments.key
    left join sf_interactions as turns on to_key(interaction_id) = turns.key
    group by scored_key, kind, moment_id, interaction_id
),

sessions as (
    select
        scored_key as session_key,
        try_cast(arg_max(value, (scored_at, value)) filter (kind = 'deflection') as double)
            as deflection,
        arg_max(value, (scored_at, value)) filter (kind = 'abandonment') as abandonment,
        avg(try_cast(value as decimal(4, 3))) filter (kind = 'quality') as quality
    from scores
    group by scored_key
)

select
    agent,
    outcome,
    count(*) filter (deflection is not null or abandonment is not null) as scored,
    count(*) filter (not is_transferred and deflection >= 4) as deflected,
    count(*) filter (not is_transferred and abandonment = 'TRUE' and coalesce(deflection, 0) <= 3)
        as abandoned,
    count(quality) as with_quality,
    avg(quality::decimal(8, 6)) as mean_quality
from audited
inner join sessions using (session_key)
where outcome not in ('test', 'unengaged')
group by agent, outcome, is_success
order by agent, is_success desc nulls last, outcome;
