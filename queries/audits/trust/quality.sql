-- One row for each agent. Where the audit trail has no verdict on a conversation, its trace's is
-- taken.
-- Needs: audited_steps, owners, scores, subjects
with trail as (
    select
        agent,
        session_key,
        session_id,
        subject_id,
        detector,
        upper(category) as verdict,
        created_at
    from scores
    where detector in ('INSTRUCTIONADHERENCE', 'TASKRESOLUTION')
),

adherence as (
    select agent, session_id, verdict from trail where verdict in ('HIGH', 'LOW', 'UNCERTAIN')
    union all
    select agent, session_id, adherence
    from audited_steps
    anti join (from trail where detector = 'INSTRUCTIONADHERENCE') using (session_key)
    where adherence is not null
),

resolutions as (
    select agent, arg_max(verdict, (created_at, verdict)) as verdict
    from trail
    where detector = 'TASKRESOLUTION'
    group by agent, coalesce(session_id, subject_id)
    union all
    select agent, task_resolution
    from conversation_facts
    anti join (from trail where detector = 'TASKRESOLUTION') using (session_key)
    where task_resolution is not null and in_window(started_at) and is_wanted(agent, is_test)
),

-- A group spans several calls, so it is reduced before it is joined.
groups as (
    select generation_group_id, min(session_key) as group_session_key
    from sf_gateway_requests
    where generation_group_id in (select generation_group_id from sf_feedback)
    group by generation_group_id
),

ratings as (
    select
        coalesce(agent, '(no agent)') as rated_agent,
        arg_max(rating, (created_at, rating = 'BAD')) as rating
    from sf_feedback as feedback
    left join subjects on feedback.generation_id = subjects.subject_id
    left join groups using (generation_group_id)
    left join owners on coalesce(subjects.session_key, group_session_key) = owners.session_key
    where rating in ('GOOD', 'BAD') and in_window(created_at) and is_wanted(rated_agent, is_test)
    group by rated_agent, coalesce(generation_group_id, generation_id, feedback.id)
),

verdicts as (
    select agent, verdict, if(verdict = 'LOW', session_id, null) as session_id from adherence
    union all by name
    from resolutions
    union all by name
    select rated_agent as agent, rating as verdict from ratings
)

select
    agent,
    count(*) filter (verdict = 'HIGH') as adherent,
    count(*) filter (verdict = 'LOW') as not_adherent,
    count(*) filter (verdict = 'UNCERTAIN') as uncertain,
    count(*) filter (verdict = 'FULLY_RESOLVED') as resolved,
    count(*) filter (verdict = 'PARTIALLY_RESOLVED') as partly_resolved,
    count(*) filter (verdict = 'UNRESOLVED') as unresolved,
    count(*) filter (verdict = 'GOOD') as rated_good,
    count(*) filter (verdict = 'BAD') as rated_bad,
    examples(session_id) as example_sessions
from verdicts
group by agent
order by agent;
