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
    is_empty,
    is_test,
    task_resolution = 'UNRESOLVED' as is_unresolved,
    -- It looks fine, but a turn that answers nothing suggests a missing message, and a turn
    -- whose steps were not recorded may hide an error.
    has_unrecorded_turn and is_success is true as is_unrecorded,
    is_unrecorded or has_unasked_turn and outcome in ('completed', 'handoff', 'unengaged')
        as is_doubtful,
    transferred_at is not null as is_transferred,
    -- Ids are most of the bytes, and only what went wrong needs examples.
    case when outcome not in ('completed', 'unengaged', 'test') then session_id end as session_id
from judged_conversations
where has_window();

create or replace temp view audited as
from history where is_audited(agent) and in_window(started_at);

create or replace temp table tallies as
select
    agent, version, topic, channel, outcome, is_success, is_doubtful, is_unrecorded,
    count(*) as tally
from audited
group by all;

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

-- Turns that are known only by their steps. Where messages are loaded, only a failed step can show
-- a loss that its conversation does not.
create or replace temp table loose_turns as
with suspects as materialized (
    select distinct interaction_key
    from sf_steps
    where
        (failure_reason is not null or not getvariable('has_messages'))
        and interaction_key is not null
        and in_window(started_at)
)

from suspects except select key from sf_interactions where key in (from suspects);

select
    *,
    exists (from tallies where outcome = 'test') as has_test_traffic,
    (select avg(is_empty::int) from audited where outcome not in ('test', 'incomplete'))
        as empty_share,
    (
        select count(*) from history
        where
            agent = '(unknown)'
            and in_window(started_at)
            and outcome not in ('completed', 'handoff', 'unengaged', 'test')
    ) + (
        select count(*) from loose_turns
        where interaction_key not in (
            select interaction_key from sf_messages where interaction_key in (from loose_turns)
        )
    ) as strays,
    (select coalesce(sum(tally), 0)::bigint from tallies where is_unrecorded) as unrecorded,
    (select coalesce(sum(tally), 0)::bigint from tallies where is_doubtful and not is_unrecorded)
        as unasked
from trace_summary;
