-- One row for each interaction of a touched session, with what its steps and
-- messages add up to.

-- Orders verdicts by time and then by their initial, so that the gravest wins a tie.
create or replace temp macro last_wins(given_at, verdict) as
    epoch_ms(given_at) * 256 + ascii(verdict);

create or replace temp table touched_interactions as
select key, id, session_key, session_id, type, topic, started_at, ended_at, is_test
from sf_interactions
where session_key in (from touched);

-- A message whose interaction id is NOT_SET goes to the nearest turn of its
-- session, preferring turns that have no id themselves.
create or replace temp table touched_messages as
with linked as (
    select key, interaction_key, type, sent_at
    from sf_messages
    where interaction_key in (select key from touched_interactions)
),

unlinked as (
    select
        messages.key,
        arg_min(turns.key, (
            turns.id is not null,
            greatest(
                seconds_between(messages.sent_at, turns.started_at),
                seconds_between(coalesce(turns.ended_at, turns.started_at), messages.sent_at),
                0
            ),
            -epoch_us(turns.started_at),
            turns.key
        )) as interaction_key,
        messages.type,
        messages.sent_at
    from sf_messages as messages
    inner join touched_interactions as turns using (session_key)
    where messages.interaction_key is null and turns.type = 'TURN'
    group by messages.key, messages.type, messages.sent_at
)

from linked union all from unlinked;

create or replace temp table step_totals as
select
    interaction_key,
    count(*) as step_count,
    min(text_share) as text_share,
    bool_or(not has_error or not has_api_name or (type = 'ACTION_STEP' and not has_output))
        as has_blind_step,
    -- Checks run after the reply, and keep nobody waiting.
    max(coalesce(ended_at, started_at)) filter (
        (
            type = 'TRUST_GUARDRAILS_STEP'
            or api_name in (
                'Atlas__GroundednessValidationPrompt', 'AiCopilot__ReactValidationPrompt'
            )
        ) is not true
    ) as worked_until,
    max(started_at) as last_step_at,
    bool_or(is_escalation_attempt) as calls_escalation_tool,
    min(started_at) filter (
        api_name = 'CLOSED_TRANSFERRED'
        or (type = 'SESSION_END' and api_name in ('ESCALATED', 'TRANSFERRED'))
    ) as transferred_at,
    max(api_name) filter (type = 'SESSION_END') as end_reason,
    arg_max(task_resolution, last_wins(started_at, task_resolution)) as task_resolution,
    list(name) filter (type = 'ACTION_STEP') as actions,
    list(name) filter (type = 'ACTION_STEP' and failure_reason is null) as succeeded_actions,
    bool_or(failure_reason is not null) as has_failed_step
from sf_steps
where interaction_key in (select key from touched_interactions)
group by interaction_key;

create or replace temp table interaction_facts as
with troubled_steps as materialized (
    select key, interaction_key, type, api_name, name, started_at, arguments_hash, failure_reason
    from sf_steps
    where interaction_key in (select interaction_key from step_totals where has_failed_step)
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
        failure_reason as error_reason
    from unrecovered_steps
    order by interaction_key, started_at, key
),

message_totals as (
    select
        interaction_key,
        bool_or(type = 'INPUT') as has_input,
        min(sent_at) filter (type = 'INPUT') as asked_at,
        max(sent_at) as last_message_at
    from touched_messages
    group by interaction_key
),

-- A second's grace, because the two messages are stamped by different clocks.
replies as (
    select interaction_key, min(sent_at) as replied_at
    from touched_messages
    inner join message_totals using (interaction_key)
    where
        type = 'OUTPUT'
        and has_input
        and coalesce(seconds_between(asked_at, sent_at) >= -1, true)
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
    case when replies.interaction_key is not null then
        greatest(0, seconds_between(
            coalesce(asked_at, started_at), coalesce(replied_at, worked_until, ended_at)
        ))
    end as reply_seconds,
    greatest(0, seconds_between(started_at, worked_until)) as work_seconds,
    coalesce(topic in ('__human__', 'human__', 'human') or calls_escalation_tool, false)
        as is_escalation_attempt,
    transferred_at,
    end_reason,
    task_resolution,
    list_distinct(actions) as actions,
    succeeded_actions,
    error_step_key,
    error_step_type,
    error_step_name,
    error_reason,
    greatest(started_at, last_step_at, last_message_at) as last_row_at
from touched_interactions as interactions
left join step_totals on interactions.key = step_totals.interaction_key
left join first_errors on interactions.key = first_errors.interaction_key
left join message_totals on interactions.key = message_totals.interaction_key
left join replies on interactions.key = replies.interaction_key;
