-- One row for each conversation. Its reason is the first that matches, and the
-- reason decides the outcome.
create temp table outcome_reasons as
from (
    values
    ('test', 'test', 'Builder, preview or test traffic'),
    ('built_in', 'test', 'its agent is one of Salesforce''s own'),
    ('no_session', 'incomplete', 'its session row is missing'),
    ('no_interactions', 'incomplete', 'interactions are missing'),
    ('no_steps', 'incomplete', 'a user turn has no steps'),
    ('no_messages', 'incomplete', 'a turn has steps but no messages'),
    ('no_columns', 'incomplete', 'its steps came without their name, error or output column'),
    ('unengaged', 'unengaged', 'the user never wrote'),
    ('unanswered', 'pending', 'a recent turn has no reply yet'),
    ('unfinished', 'pending', 'a recent handoff has not finished'),
    ('waiting', 'pending', 'its MessagingSession is still Waiting'),
    ('no_transfer', 'failed_handoff', 'escalation was attempted and no transfer followed'),
    ('unaccepted', 'failed_handoff', 'it was transferred and no person accepted it'),
    ('forced', 'forced_handoff', 'it was transferred after a failed turn'),
    ('accepted', 'handoff', 'a person accepted the transfer'),
    ('action', 'handoff', 'an escalation action succeeded'),
    ('unconfirmed', 'handoff', 'it was transferred; Omni-Channel has no record either way'),
    ('under_test', 'handoff', 'it escalated under test, where no transfer can follow'),
    ('error', 'error', 'a turn has an error that was not recovered'),
    ('timeout', 'timeout', 'a reply came late or never'),
    ('completed', 'completed', 'no turn failed')
) as reasons (reason_code, outcome, reason);

create temp view judged_conversations as
with failures as (
    select
        session_key,
        min(asked_at) as first_failed_at,
        bool_or(is_error) as has_error
    from judged_turns
    where is_failed and not is_served_by_fallback
    group by session_key
),

action_turns as (
    select
        session_key,
        asked_at,
        actions,
        succeeded_actions,
        final_tool,
        coalesce(overrides.escalation_actions, getvariable('escalation_actions')) as named
    from turn_facts
    left join (from overrides where topic is null) as overrides using (agent)
    where getvariable('has_escalation_actions')
),

escalation_actions as (
    select
        session_key,
        max(asked_at) as tried_at,
        min(asked_at) filter (list_has_any(succeeded_actions, named)) as succeeded_at
    from action_turns
    where list_has_any(actions, named) or list_contains(named, final_tool)
    group by session_key
),

gathered as (
    select
        conversation_facts.*,
        first_failed_at,
        has_error,
        if(getvariable('has_messages'), turns_with_input, turns_with_steps) as user_turns,
        escalation_actions.succeeded_at as escalated_by_action_at,
        greatest(
            escalation_attempted_at,
            escalation_actions.tried_at,
            offered_at,
            case when escalation_tools.agent is not null then closing_tool_at end
        ) as attempted_at,
        -- An escalation under test queues no work, so the attempt is all that there can be.
        is_test and attempted_at is not null and offered_at is null as is_escalated_under_test,
        least(
            transferred_at,
            accepted_at,
            escalated_by_action_at,
            case when is_escalated_under_test then last_row_at end
        ) as handed_off_at,
        handed_off_at is null and attempted_at is not null as lacks_transfer,
        transferred_at is not null
        and accepted_at is null
        and (offered_at is not null or (has_ended_with_bot and escalated_by_action_at is null))
            as lacks_acceptance
    from conversation_facts
    left join failures using (session_key)
    left join escalation_actions using (session_key)
    left join escalation_tools using (agent, closing_tool)
),

reasoned as (
    select
        *,
        case
            when is_test and not getvariable('include_test') then if(is_built_in, 'built_in', 'test')
            when lacks_session then 'no_session'
            when lacks_interactions or session_key in (from missing_interactions)
                then 'no_interactions'
            when lacks_steps then 'no_steps'
            when lacks_messages and getvariable('has_messages') then 'no_messages'
            when lacks_step_columns then 'no_columns'
            when user_turns = 0 then 'unengaged'
            when unanswered_at >= getvariable('pending_since') then 'unanswered'
            when (lacks_transfer or lacks_acceptance)
                and coalesce(attempted_at, transferred_at) >= getvariable('pending_since')
                then 'unfinished'
            when is_waiting then 'waiting'
            when lacks_transfer then 'no_transfer'
            when lacks_acceptance then 'unaccepted'
            when first_failed_at <= handed_off_at then 'forced'
            when accepted_at is not null then 'accepted'
            when escalated_by_action_at is not null then 'action'
            when transferred_at is not null then 'unconfirmed'
            when is_escalated_under_test then 'under_test'
            when has_error then 'error'
            when first_failed_at is not null then 'timeout'
            else 'completed'
        end as reason_code
    from gathered
)

select
    *,
    case
        when outcome in ('completed', 'handoff') then true
        when outcome in ('failed_handoff', 'forced_handoff', 'error', 'timeout') then false
    end as is_success
from reasoned
inner join outcome_reasons using (reason_code);

create temp view conversations as
select
    session_id,
    agent,
    outcome,
    reason,
    is_success,
    started_at,
    version,
    topic,
    channel,
    user_turns,
    end_reason,
    task_resolution,
    is_test
from judged_conversations;
