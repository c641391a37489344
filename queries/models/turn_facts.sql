-- One row for each turn of the part that has a user's message or steps.
with turns as not materialized (
    from interaction_facts where type = 'TURN' and (has_input or step_count > 0)
),

-- What other agents did for a turn counts as part of it.
delegated_work as (
    select
        delegated_by as interaction_key,
        flatten(list(actions)) as actions,
        arg_min(
            {
                'step_key': error_step_key,
                'step_type': error_step_type,
                'step_name': error_step_name,
                'reason': error_reason
            },
            (started_at, turns.interaction_key)
        ) filter (error_reason is not null) as error
    from turns
    where is_delegated
    group by delegated_by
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
    turns.is_on_minutes,
    turns.work_seconds,
    case
        when delegated_work.actions is null then turns.actions
        else list_distinct(list_concat(turns.actions, delegated_work.actions))
    end as actions,
    turns.succeeded_actions,
    turns.has_empty_result,
    turns.empty_action,
    coalesce(turns.is_refusal or turns.is_escalation_attempt, false) as is_turned_away,
    turns.final_tool,
    if(error is null, turns.error_step_key, error.step_key) as error_step_key,
    if(error is null, turns.error_step_type, error.step_type) as error_step_type,
    if(error is null, turns.error_step_name, error.step_name) as error_step_name,
    coalesce(error.reason, turns.error_reason) as error_reason,
    served.interaction_key is not null as is_served_by_fallback
from turns
inner join new_conversation_facts as conversations using (session_key)
left join delegated_work using (interaction_key)
left join served using (interaction_key)
