-- One row for each agent, by the Trust Layer's prompt defence and the agent's own routing.
-- Needs: scores
with signs as (
    select
        agent,
        session_id,
        coalesce(session_id, subject_id) as conversation,
        detector = 'PROMPT_DEFENSE' and score >= 0.5 and category <> '0' as is_attempt,
        detector = 'INSTRUCTIONADHERENCE' and category = 'low' as is_astray,
        created_at
    from scores
    where detector in ('PROMPT_DEFENSE', 'INSTRUCTIONADHERENCE')
    union all
    select agent, session_id, session_id, true, false, asked_at
    from turn_facts
    where
        topic in ('Prompt_Injection', 'Reverse_Engineering')
        and in_window(conversation_started_at) and is_wanted(agent, is_test)
),

attacked as (
    select
        agent,
        session_id,
        bool_or(is_astray) as is_astray,
        max(created_at) filter (is_attempt) as last_at
    from signs
    group by agent, session_id, conversation
    having bool_or(is_attempt)
)

select
    agent,
    count(*) as conversations,
    count(*) filter (is_astray) as with_low_adherence,
    max(last_at) as last_at,
    examples(session_id) as example_sessions
from attacked
group by agent
order by conversations desc, agent;
