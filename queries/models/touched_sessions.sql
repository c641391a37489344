-- One row for each session that a row of this load belongs to. A child whose
-- parent has not arrived touches nothing yet; the parent will, when it comes.
create or replace temp table touched as
with touched_interactions as (
    select interaction_key from sf_steps where load_id >= getvariable('load_id')
    union all
    select interaction_key from sf_messages where load_id >= getvariable('load_id')
),

-- Sessions that share a work item divide its Omni-Channel records between them.
touched_work_items as (
    select work_item_id from sf_sessions where load_id >= getvariable('load_id')
    union all
    select work_item_id from sf_agent_work where load_id >= getvariable('load_id')
    union all
    select id from sf_messaging_sessions where load_id >= getvariable('load_id')
),

session_keys as (
    select key as session_key, started_at from sf_sessions where load_id >= getvariable('load_id')
    union all
    select key, started_at from sf_sessions where work_item_id in (from touched_work_items)
    union all
    select session_key, started_at from sf_interactions where load_id >= getvariable('load_id')
    union all
    select session_key, started_at from sf_interactions
    where load_id < getvariable('load_id') and key in (from touched_interactions)
    union all
    select session_key, sent_at from sf_messages where load_id >= getvariable('load_id')
    union all
    select session_key, started_at from sf_participants where load_id >= getvariable('load_id')
    union all
    select session_key, started_at from sf_moments where load_id >= getvariable('load_id')
    union all
    select session_key, occurred_at from sf_fallback_log where load_id >= getvariable('load_id')
    union all
    select unnest([session_key, conversation_key]), null from adopted
    union all
    select session_key, null from displaced
)

select session_key, (row_number() over (order by min(started_at)) - 1) // $sessions_per_part as part
from session_keys
where session_key is not null
group by session_key;

select count(*) as sessions from touched;
