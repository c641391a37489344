-- One row, with what every reader needs to know before it judges a turn.
create or replace table trace_summary as
select
    min(started_at) filter (not is_impossible_trace_time(started_at)) as oldest_at,
    max(if(is_future(last_row_at), started_at, last_row_at)) filter (not is_future(started_at))
        as newest_at,
    -- No real reply takes no time, so these show that an export dropped the seconds.
    (select count(*) >= 3 from turn_facts where is_on_minutes and reply_seconds = 0)
        as has_rounded_times,
    exists (from sf_sessions) as has_sessions,
    exists (from sf_participants) or exists (from sf_moments) as has_participants,
    exists (from sf_interactions) as has_interactions,
    exists (from sf_messages) as has_messages,
    exists (from sf_steps) as has_steps,
    exists (from sf_agent_work) as has_agent_work
from conversation_facts;

-- One row for each tool that is known to escalate, because transfers follow it.
create or replace table escalation_tools as
select agent, closing_tool
from conversation_facts
where closing_tool is not null
group by agent, closing_tool
having count(coalesce(transferred_at, offered_at)) >= greatest(2, count(*) / 2);

-- One row for each empty session whose interactions must be missing. Real orgs have many empty
-- sessions, so only a run counts: one that chance would produce in one store of a thousand.
create or replace table missing_interactions as
with sessions as (
    select session_key, agent, started_at, is_empty
    from conversation_facts
    where not is_test and exists (from conversation_facts where is_empty and not is_test)
),

-- A run is in the whole org, or in one agent whose rows the export left out.
sequences as not materialized (
    select '' as sequence, * from sessions
    union all
    select agent, * from sessions where agent <> '(unknown)'
),

empty_sessions as (
    select empty.sequence, empty.session_key, previous.started_at as run_after
    from (from sequences where is_empty) as empty
    asof left join (from sequences where not is_empty) as previous
        on empty.sequence = previous.sequence and empty.started_at >= previous.started_at
),

-- Counting runs, and not their sessions, keeps a long run from passing for the usual thing.
usual as (
    select sequence, others, (runs + 1) / (others + 3) as empty_rate
    from (
        select sequence, count(*) filter (not is_empty) as others from sequences group by sequence
    )
    inner join (
        select sequence, count(distinct run_after) as runs from empty_sessions group by sequence
    ) using (sequence)
)

select distinct session_key
from empty_sessions
inner join usual using (sequence)
qualify
    (sequence = '' and others = 0)
    or count(*) over (partition by sequence, run_after)
    >= greatest(3, ln(0.001 / (others + 1)) / ln(empty_rate));
