-- One row for each session of the part that has a session row, an interaction or a
-- message. One that is known only from its children is kept, as incomplete.
-- Needs: counted_messages
with sessions as (
    select
        key as session_key,
        id,
        started_at,
        channel,
        -- A Builder preview can have a live channel. API traffic has no work item either.
        is_test or (has_preview_variables and has_messaging_session_id and work_item_id is null)
            as is_test
    from sf_sessions
    where may_be_in_part(started_at) and key in (from part)
),

agent_rows as (
    select
        session_key, agent, version, agent_type, is_test,
        -- A trace file may know an agent only by its id or by the name of its tests.
        if(ends_with(id, ':agent'), 2, 1) as preference,
        started_at
    from sf_participants
    where role = 'AGENT' and may_be_in_part(started_at) and session_key in (from part)
    union all
    select session_key, agent, version, null, coalesce(version = 'v0', false), 3, started_at
    from sf_moments
    where session_key in (from part)
),

agents as (
    select
        session_key,
        unnest(arg_min(
            {'agent': agent, 'version': version, 'agent_type': agent_type},
            (agent is null, preference, started_at, agent, version, agent_type)
        )),
        bool_or(is_test) as is_test
    from agent_rows
    group by session_key
),

orphan_messages as (
    select
        session_key,
        min(session_id) as session_id,
        min(sent_at) as first_at,
        max(sent_at) as last_at
    from counted_messages
    anti join part_messages using (key)
    where may_be_in_part(sent_at) and session_key in (from part)
    group by session_key
),

interactions as not materialized (
    select *, type = 'TURN' and not is_delegated as is_own_turn from interaction_facts
),

totals as (
    select
        session_key,
        min(session_id) as session_id,
        min(started_at) as first_at,
        max(last_row_at) as last_at,
        min(text_share) as text_share,
        bool_or(is_test) as is_test,
        arg_min(topic, (started_at, topic)) filter (not (is_escalation_attempt or is_delegated))
            as topic,
        count(*) filter (is_own_turn and has_input) as turns_with_input,
        count(*) filter (is_own_turn and step_count > 0) as turns_with_steps,
        -- A greeting has no steps either, but it has no topic.
        bool_or(
            type = 'TURN' and step_count = 0
            and (has_input or (not has_messages and topic is not null))
        ) as lacks_steps,
        bool_or(is_own_turn and step_count > 0 and not has_messages) as lacks_messages,
        max(started_at) filter (
            is_own_turn and step_count > 0 and has_messages and not has_input and topic is not null
        ) > min(started_at) as has_unasked_turn,
        bool_or(type = 'TURN' and has_blind_step) as lacks_step_columns,
        max(asked_at) filter (is_own_turn and has_input and not (is_answered or is_unrecorded))
            as unanswered_at,
        bool_or(is_unrecorded) as has_unrecorded_turn,
        bool_or(error_reason is not null) as has_turn_error,
        max(started_at) filter (is_own_turn) as last_turn_at,
        max(started_at) filter (is_escalation_attempt) as escalation_attempted_at,
        -- A delegated session's end is not the conversation's, unless it follows an escalation.
        coalesce(
            min(transferred_at) filter (not is_in_sub_session),
            case when escalation_attempted_at is not null then min(transferred_at) end
        ) as transferred_at,
        max(end_reason) filter (not is_in_sub_session) as end_reason,
        arg_max(task_resolution, last_wins(started_at, task_resolution)) filter (not is_delegated)
            as task_resolution
    from interactions
    group by session_key
),

last_tools as (
    select session_key, max({'called_at': started_at, 'name': final_tool, 'topic': topic}) as tool
    from interactions
    where final_tool is not null and is_own_turn
    group by session_key
),

-- What the user's turns show of failures that raise no error. The subject is the first topic that
-- serves requests. A bare reply opens the conversation with no action and no question back.
conduct as (
    select
        session_key,
        bool_or(has_wording) as has_wording,
        bool_or(is_refusal) as has_refusal,
        max(started_at) filter (is_refusal)
        >= coalesce(max(started_at) filter (actions is not null), '-infinity') as is_left_refused,
        count(question_print) - list_unique(list(question_print))
        + count(reply_print) - list_unique(list(reply_print)) as repeats,
        arg_min(topic, (started_at, topic))
        filter (not (is_escalation_attempt or is_refusal_topic(topic))) as subject,
        arg_min(language, (started_at, language)) as language,
        arg_min_null(question_print, (started_at, interaction_key)) as opening_print,
        arg_min_null(
            if(actions is null and not asks_back and not is_escalation_attempt, reply_print, null),
            (started_at, interaction_key)
        ) as bare_reply_print
    from interactions
    where is_own_turn and (has_input or not has_messages) and error_reason is null
    group by session_key
),

-- A session was delegated to do something, so it cannot be empty.
lost_delegations as (
    select conversation_key
    from sub_sessions
    where session_key not in (select to_key(session_id) from interactions where is_in_sub_session)
)

select
    session_key,
    coalesce(sessions.id, totals.session_id, orphan_messages.session_id, 'NOT_SET') as session_id,
    coalesce(sessions.started_at, least(totals.first_at, orphan_messages.first_at)) as started_at,
    greatest(sessions.started_at, totals.last_at, orphan_messages.last_at) as last_row_at,
    coalesce(agents.agent, '(unknown)') as agent,
    agents.version,
    sessions.channel,
    totals.topic,
    coalesce(agents.agent_type in ('Setup', 'ServicePlanner'), false) as is_built_in,
    coalesce(sessions.is_test or agents.is_test or totals.is_test or is_built_in, false) as is_test,
    sessions.session_key is null as lacks_session,
    -- With nothing to show that anyone wrote, only its neighbours can tell if rows are missing.
    totals.session_key is null and orphan_messages.session_key is null and offered_at is null
        as is_empty,
    not is_empty and (totals.session_key is null or orphan_messages.session_key is not null)
    or session_key in (from lost_delegations) as lacks_interactions,
    coalesce(lacks_steps, false) as lacks_steps,
    coalesce(lacks_messages, false) as lacks_messages,
    coalesce(lacks_step_columns, false) as lacks_step_columns,
    coalesce(has_unasked_turn, false) as has_unasked_turn,
    coalesce(has_unrecorded_turn, false) as has_unrecorded_turn,
    coalesce(turns_with_input, 0) as turns_with_input,
    coalesce(turns_with_steps, 0) as turns_with_steps,
    unanswered_at,
    case when tool.called_at = last_turn_at and not is_housekeeping(tool.name)
        then tool.name
    end as closing_tool,
    case when closing_tool is not null then tool.called_at end as closing_tool_at,
    -- A tool that ends a conversation in the escalation topic is an escalation under any name.
    -- So is one that ends a test, where nothing else would follow it.
    greatest(escalation_attempted_at, case
        when is_escalation_topic(tool.topic)
            or ((sessions.is_test or agents.is_test or totals.is_test) and not has_turn_error)
            then closing_tool_at
    end) as escalation_attempted_at,
    transferred_at,
    offered_at,
    accepted_at,
    coalesce(is_waiting, false) as is_waiting,
    coalesce(has_ended_with_bot, false) as has_ended_with_bot,
    end_reason,
    task_resolution,
    coalesce(has_wording, false) as has_wording,
    coalesce(has_refusal, false) as has_refusal,
    coalesce(is_left_refused, false) as is_left_refused,
    coalesce(repeats, 0) as repeats,
    subject,
    language,
    opening_print,
    bare_reply_print,
    coalesce(text_share, 1) as text_share,
    -- A rebuild is no load, and must leave current scores current.
    (select greatest(getvariable('load_id'), last_load_id) from afaudit_store) as load_id
from part
left join sessions using (session_key)
left join totals using (session_key)
left join last_tools using (session_key)
left join conduct using (session_key)
left join orphan_messages using (session_key)
left join agents using (session_key)
left join handoff_facts using (session_key)
where coalesce(sessions.session_key, totals.session_key, orphan_messages.session_key) is not null
