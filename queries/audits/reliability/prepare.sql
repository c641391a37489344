-- Judge every conversation once, and name the sets that the audit's queries read.
-- The result is one row, about what is loaded.
set variable since = $since;
set variable until = $until;
set variable agent = $agent::varchar;
set variable include_test = $include_test;

create or replace temp macro is_audited(agent) as agent = coalesce(getvariable('agent'), agent);

create or replace temp macro in_window(moment) as
    moment >= getvariable('since') and moment < getvariable('until');

-- Ids are random, so the lowest few are as good as a sample and never change.
create or replace temp macro examples(session_id) as list_sort(list(distinct session_id))[:3];

create or replace temp table history as
select
    agent,
    started_at,
    version,
    topic,
    channel,
    outcome,
    reason_code,
    is_success,
    task_resolution,
    -- Ids are most of the bytes, and only what went wrong needs examples.
    case
        when outcome not in ('completed', 'unengaged', 'test') or task_resolution = 'UNRESOLVED'
            then session_id
    end as session_id
from judged_conversations;

create or replace temp view audited as
from history where is_audited(agent) and in_window(started_at);

create or replace temp view turn_history as
from judged_turns where is_audited(agent) and (getvariable('include_test') or not is_test);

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
    exists (from audited where outcome = 'test') as has_test_traffic,
    (
        select count(*) from history
        where
            agent = '(unknown)'
            and in_window(started_at)
            and outcome not in ('completed', 'handoff', 'unengaged', 'test')
    ) as strays
from trace_summary;
