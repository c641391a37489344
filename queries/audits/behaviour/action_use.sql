-- One row for each conversation, topic and action that the topic usually calls, with whether the
-- conversation went without it.
-- Needs: conduct
with visits as materialized (
    select
        session_key,
        conduct.agent,
        started_at,
        version,
        turn_facts.topic,
        date_trunc('week', started_at) as week,
        count(*) as turns,
        flatten(list(coalesce(actions, []))) as calls
    from turn_facts
    inner join conduct using (session_key)
    where not (has_failed_turn or is_turned_away or is_delegated) and turn_facts.topic is not null
    group by session_key, conduct.agent, started_at, version, turn_facts.topic
),

calls as materialized (
    select agent, topic, week, version, started_at, session_key, unnest(calls) as action from visits
),

weekly_calls as (
    select agent, topic, week, action, count(*) as calls, count(distinct session_key) as callers
    from calls
    group by all
),

weekly_visits as (
    select agent, topic, week, count(*) as visits, sum(turns) as turns from visits group by all
),

-- Its best week decides, so that an action which stopped long ago still counts.
usual as (
    select agent, topic, action, bool_or(calls >= 0.85 * turns) as is_on_every_turn
    from weekly_calls
    inner join weekly_visits using (agent, topic, week)
    where callers >= greatest(10, visits / 2)
    group by all
),

lifetimes as (
    select
        agent,
        topic,
        action,
        regexp_extract_all(lower(regexp_replace(action, '([A-Z][a-z])', ' \1', 'g')), '[a-z]{4,}')
            as words,
        min(started_at) as first_at,
        arg_min(version, (started_at, version)) as first_version
    from calls
    group by all
),

-- An action that came with a later version is the old one renamed, if the names share a word.
successors as (
    select old.agent, old.topic, old.action, list(new.action) as successors
    from lifetimes as old
    inner join lifetimes as new using (agent, topic)
    where new.first_at > old.first_at and new.first_version <> old.first_version
        and list_has_any(old.words, new.words)
    group by all
)

select
    hash(session_key) as conversation,
    topic,
    action,
    len([call for call in calls if call = action or list_contains(successors, call)])
    < if(is_on_every_turn, turns, 1) as is_missing
from visits
inner join usual using (agent, topic)
inner join lifetimes using (agent, topic, action)
left join successors using (agent, topic, action)
where started_at >= first_at;
