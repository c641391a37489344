-- One row for each agent with successes that someone else has judged: Salesforce's
-- last task-resolution verdict, or the user's newest feedback.
-- Needs: audited
with feedback as (
    select * from sf_feedback where rating in ('GOOD', 'BAD')
),

-- Sources disagree on how feedback joins the trace, so each route is tried.
placed as (
    select interactions.session_key, feedback.rating, feedback.created_at
    from feedback
    inner join sf_steps as steps using (generation_id)
    inner join sf_interactions as interactions on steps.interaction_key = interactions.key
    union all
    select requests.session_key, feedback.rating, feedback.created_at
    from feedback
    inner join sf_gateway_requests as requests using (generation_group_id)
    union all
    select interactions.session_key, feedback.rating, feedback.created_at
    from feedback
    inner join sf_interactions as interactions
        on to_key(feedback.generation_group_id) = interactions.key
),

ratings as (
    select session_key, arg_max(rating = 'BAD', (created_at, rating = 'BAD')) as is_bad
    from placed
    group by session_key
),

successes as materialized (
    select agent, session_key, is_unresolved, is_bad
    from audited
    left join ratings using (session_key)
    where is_success and (is_unresolved is not null or is_bad is not null)
),

totals as (
    select
        agent,
        count(*) as with_verdict,
        count(*) filter (is_unresolved or is_bad) as contradicted,
        count(*) filter (is_unresolved) as unresolved,
        count(*) filter (is_bad) as rated_bad
    from successes
    group by agent
),

examples as (
    select agent, min(session_id, 3) as example_sessions
    from conversation_facts
    where session_key in (select session_key from successes where is_unresolved or is_bad)
    group by agent
)

select * replace (coalesce(example_sessions, []) as example_sessions)
from totals
left join examples using (agent)
order by agent;
