-- One row for each interaction of the part, with what its steps and messages add up to.
with troubled_steps as materialized (
    select key, interaction_key, type, api_name, name, started_at, arguments_hash, failure_reason
    from sf_steps
    where
        may_be_in_part(started_at)
        and interaction_key in (select interaction_key from step_totals where has_failed_step)
),

unrecovered_steps as (
    select *
    from troubled_steps as failed
    where failure_reason is not null and not exists (
        from troubled_steps as retry
        where
            retry.interaction_key = failed.interaction_key
            and retry.type = failed.type
            and retry.api_name is not distinct from failed.api_name
            and retry.started_at > failed.started_at
            and retry.failure_reason is null
            and coalesce(retry.arguments_hash = failed.arguments_hash, true)
    )
),

first_errors as (
    select distinct on (interaction_key)
        interaction_key,
        key as error_step_key,
        type as error_step_type,
        name as error_step_name,
        failure_reason as step_error_reason
    from unrecovered_steps
    order by interaction_key, started_at, key
),

message_totals as (
    select
        interaction_key,
        bool_or(type = 'INPUT') as has_input,
        min(sent_at) filter (type = 'INPUT') as asked_at,
        max(sent_at) as last_message_at,
        bool_or(platform_notice = 'failure') as has_failure_notice,
        bool_or(platform_notice = 'escalation') as has_escalation_notice,
        sum(fingerprint) filter (type = 'INPUT')::bigint as question_print,
        sum(fingerprint) filter (type = 'OUTPUT')::bigint as reply_print,
        bool_or(is_declining) as is_declining,
        bool_or(is_question) as asks_back,
        min(language) as language
    from part_messages
    group by interaction_key
),

-- The two messages are stamped by different clocks. A reply that seems to come over a second early
-- is still a reply, and the turn's steps then say when it came.
replies as (
    select
        interaction_key,
        min(sent_at) filter (coalesce(seconds_between(asked_at, sent_at) >= -1, true)) as replied_at
    from part_messages
    inner join message_totals using (interaction_key)
    where type = 'OUTPUT' and has_input
    group by interaction_key
)

select
    interactions.* exclude (key, id),
    interactions.key as interaction_key,
    interactions.id as interaction_id,
    coalesce(step_count, 0) as step_count,
    text_share,
    coalesce(has_blind_step, false) as has_blind_step,
    message_totals.interaction_key is not null as has_messages,
    coalesce(has_input, false) as has_input,
    coalesce(asked_at, started_at) as asked_at,
    coalesce(
        topic in ('__human__', 'human__', 'human')
        or calls_escalation_tool
        or has_escalation_notice
        or is_named_like_escalation(final_tool),
        false
    ) as is_escalation_attempt,
    -- An escalation answers the user, even where no message goes with it.
    replies.interaction_key is not null or (has_input and is_escalation_attempt) as is_answered,
    case when is_answered and is_untimed is not true then
        greatest(0, seconds_between(
            coalesce(asked_at, started_at), coalesce(replied_at, worked_until, ended_at)
        ))
    end as reply_seconds,
    (epoch_us(asked_at) % 60000000 = 0 and epoch_us(replied_at) % 60000000 = 0) is true
        as is_on_minutes,
    greatest(0, seconds_between(started_at, worked_until)) as work_seconds,
    coalesce(is_unrecorded, false) as is_unrecorded,
    final_tool,
    transferred_at,
    end_reason,
    task_resolution,
    list_distinct(actions) as actions,
    succeeded_actions,
    has_empty_result,
    empty_action,
    question_print,
    reply_print,
    asks_back,
    language,
    is_declining is not null as has_wording,
    -- "I can't find it" after an empty search is an answer, and "I can't" before a transfer is a handoff.
    not is_escalation_attempt
    and (is_refusal_topic(topic) or (is_declining and has_empty_result is not true)) as is_refusal,
    error_step_key,
    error_step_type,
    error_step_name,
    -- Under test, an escalation is reported as a failure too.
    coalesce(step_error_reason, case
        when has_failure_notice or (has_failure_reply and not is_escalation_attempt)
            then 'Platform failure'
    end) as error_reason,
    greatest(started_at, last_step_at, last_message_at) as last_row_at
from part_interactions as interactions
left join step_totals on interactions.key = step_totals.interaction_key
left join first_errors on interactions.key = first_errors.interaction_key
left join message_totals on interactions.key = message_totals.interaction_key
left join replies on interactions.key = replies.interaction_key
