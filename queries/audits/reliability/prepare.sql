-- Judge every conversation once, and name the sets that the audit's queries read.
-- The result is one row, about what is loaded.
create or replace temp table history as
select
    session_key,
    agent,
    started_at,
    version,
    topic,
    channel,
    outcome,
    reason_code,
    is_success,
    task_resolution = 'UNRESOLVED' as is_unresolved,
    -- It looks fine, but a turn that answers nothing suggests a missing message.
    has_unasked_turn and outcome in ('completed', 'handoff', 'unengaged') as is_doubtful,
    -- Ids are most of the bytes, and only what went wrong needs examples.
    case when outcome not in ('completed', 'unengaged', 'test') then session_id end as session_id
from judged_conversations
where has_window();

create or replace temp view audited as
from history where is_audited(agent) and in_window(started_at);

create or replace temp table tallies as
select agent, version, topic, channel, outcome, is_success, is_doubtful, count(*) as tally
from audited
group by agent, version, topic, channel, outcome, is_success, is_doubtful;

create or replace temp view turn_history as
from judged_turns where has_window() and is_wanted(agent, is_test);

create or replace temp view audited_turns as
from turn_history where in_window(conversation_started_at);

create or replace temp table failed_turns as
select
    agent, session_id, conversation_started_at, asked_at, cause, reason,
    error_step_name as step, error_step_type, error_step_key
from turn_history
where is_failed;

select
    *,
    exists (from tallies where outcome = 'test') as has_test_traffic,
    (
        select count(*) from history
        where
            agent = '(unknown)'
            and in_window(started_at)
            and outcome not in ('completed', 'handoff', 'unengaged', 'test')
    ) + (
        -- With messages, a missing interaction already shows in its conversation.
        select count(distinct interaction_key) from sf_steps
        where
            not getvariable('has_messages')
            and in_window(started_at)
            and interaction_key not in (select key from sf_interactions)
    ) as strays,
    (select coalesce(sum(tally), 0)::bigint from tallies where is_doubtful) as unasked
from trace_summary;
