-- One row for each turn of the part that has a user's message or steps, or was delegated.
with turns as not materialized (
    from interaction_facts where type = 'TURN' and (has_input or step_count > 0 or is_delegated)
),

fallbacks as (
    select session_key, occurred_at
    from sf_fallback_log
    where is_success and tier in ('REDUCED', 'RULES', 'HUMAN')
),

served as (
    select distinct turns.interaction_key
    from fallbacks
    asof inner join (
        from turns where not is_delegated and session_key in (select session_key from fallbacks)
    ) as turns
        on fallbacks.session_key = turns.session_key and fallbacks.occurred_at >= turns.started_at
)

select
    session_key,
    interaction_key,
    interaction_id,
    conversations.session_id,
    conversations.agent,
    conversations.is_test,
    conversations.started_at as conversation_started_at,
    turns.topic,
    turns.asked_at,
    turns.has_input,
    turns.is_delegated,
    turns.step_count,
    turns.has_blind_step,
    coalesce(turns.is_answered, false) as is_answered,
    turns.reply_seconds,
    turns.work_seconds,
    turns.actions,
    turns.succeeded_actions,
    turns.final_tool,
    turns.error_step_key,
    turns.error_step_type,
    turns.error_step_name,
    turns.error_reason,
    served.interaction_key is not null as is_served_by_fallback
from turns
inner join new_conversation_facts as conversations using (session_key)
left join served using (interaction_key)
