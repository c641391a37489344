-- One row for each touched session that Omni-Channel has news of, with what it
-- recorded from the session's start until the next session on the same work item.
create or replace temp table handoff_facts as
with work_items as (
    select work_item_id from sf_sessions where key in (select session_key from touched)
),

spans as (
    select
        key as session_key,
        work_item_id,
        started_at,
        lead(started_at, 1, 'infinity') over (
            partition by work_item_id order by started_at, key
        ) as next_started_at
    from sf_sessions
    where work_item_id in (from work_items) and key not in (select session_key from sub_sessions)
),

-- Without these two columns a bot's row would read as a person's.
agent_work as not materialized (
    select * from sf_agent_work where has_bot_id and has_accepted_at
),

offers_to_people as (
    select
        session_key,
        min(coalesce(requested_at, accepted_at, started_at)) as offered_at,
        min(accepted_at) as accepted_at
    from spans
    inner join agent_work using (work_item_id)
    where
        bot_id is null
        and coalesce(requested_at, accepted_at, started_at) >= started_at
        and coalesce(requested_at, accepted_at, started_at) < next_started_at
    group by session_key
)

select
    session_key,
    offered_at,
    accepted_at,
    messaging_sessions.status = 'Waiting' as is_waiting,
    -- The bot's own row proves that the AgentWork export covers this item.
    messaging_sessions.status = 'Ended'
    and coalesce(messaging_sessions.agent_type, 'Bot') not in ('Agent', 'BotToAgent')
    and work_item_id in (select work_item_id from agent_work where bot_id is not null)
        as has_ended_with_bot
from spans
left join offers_to_people using (session_key)
left join sf_messaging_sessions as messaging_sessions
    on spans.work_item_id = messaging_sessions.id
where
    session_key in (select session_key from touched)
    and (offered_at is not null or messaging_sessions.id is not null);
