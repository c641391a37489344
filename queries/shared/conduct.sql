-- One row for each judged conversation of the audited agents, in or out of the window, with what
-- it shows of each signal. A signal that cannot be seen in it is null.
-- Needs: history, turn_history
create or replace temp table conduct as
with turns as (
    select
        session_key,
        arg_min(
            {'reason': reason, 'topic': topic, 'step': error_step_name}, (asked_at, interaction_key)
        ) filter (is_failed) as failure,
        count(wait_seconds) filter (not lacks_seconds) as timed_turns,
        -- Sums of decimals do not depend on their order.
        avg(ln(greatest(wait_seconds, 0.1))::decimal(9, 5)) filter (not lacks_seconds) as log_wait,
        avg((actions is not null)::int) as action_share
    from turn_history
    group by session_key
),

scores as (
    select session_key, bool_or(not grounded) as is_ungrounded
    from judged_responses
    group by session_key
),

facts as (
    select
        *,
        -- Conversations whose text was lost before it was read would dilute the others.
        has_wording or not bool_or(has_wording) over (partition by agent) as shows_refusals
    from conversation_facts
    where is_wanted(agent, is_test) and not is_impossible_trace_time(started_at)
)

select
    session_key,
    hash(session_key) as conversation,
    facts.agent,
    facts.started_at,
    greatest(facts.started_at, least(last_row_at, facts.started_at + interval 1 hour)) as ended_at,
    facts.version,
    subject as topic,
    facts.channel,
    language,
    is_success,
    failure is not null as has_failed_turn,
    failure.reason as failure,
    failure.topic as failed_topic,
    failure.step as failed_step,
    timed_turns,
    log_wait::double as log_wait,
    action_share,
    if(shows_refusals, has_refusal, null) as is_refused,
    if(facts.has_wording, repeats > 0, null) as is_repeating,
    outcome like '%handoff' as is_handed_off,
    is_ungrounded,
    opening_print,
    bare_reply_print,
    facts.has_wording and text_share > 0
    and session_key not in (select session_key from scored_sessions) as is_unscored
from facts
inner join history using (session_key)
left join turns using (session_key)
left join scores using (session_key)
where is_success is not null and facts.started_at is not null;
