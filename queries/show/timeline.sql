-- One row for each thing that happened in the conversations that are `shown`, in time order.
-- Finding the rows first, by their keys alone, spares reading anyone else's text.
-- Needs: counted_interactions, counted_messages
create or replace temp table interactions as
select key, session_key
from counted_interactions
where session_key in (select session_key from shown);

create or replace temp table message_rows as
select rowid as place, session_key from counted_messages
where session_key in (select session_key from shown)
union
select messages.rowid, interactions.session_key
from counted_messages as messages
inner join interactions on interaction_key = interactions.key
where messages.session_key is null;

create or replace temp table step_rows as
select sf_steps.rowid as place, interactions.session_key
from sf_steps
inner join interactions on interaction_key = interactions.key;

with events as (
    select
        asked_at as happened_at,
        0 as place,
        'turn' as kind,
        topic as name,
        wait_seconds as seconds,
        concat_ws(
            ', ', status, reason, if(is_served_by_fallback, 'served by fallback', null)
        ) as status,
        null as text,
        null as input,
        interaction_key as key,
        session_key
    from judged_turns
    where session_key in (select session_key from shown)

    union all by name

    select
        sent_at as happened_at,
        if(type = 'INPUT', 1, 2) as place,
        if(type = 'INPUT', 'user', 'agent') as kind,
        content as text,
        key,
        message_rows.session_key
    from sf_messages
    inner join message_rows on sf_messages.rowid = message_rows.place

    union all by name

    select
        started_at as happened_at,
        3 as place,
        lower(replace(type, '_STEP', '')) as kind,
        name,
        seconds_between(started_at, ended_at) as seconds,
        'failed, ' || failure_reason as status,
        if(has_error_text, error, output) as text,
        input,
        key,
        step_rows.session_key
    from sf_steps
    inner join step_rows on sf_steps.rowid = step_rows.place

    union all by name

    select
        requested_at as happened_at,
        4 as place,
        'omni-channel' as kind,
        'offered to a person' as name,
        seconds_between(requested_at, accepted_at) as seconds,
        if(accepted_at is null, status, 'accepted') as status,
        key,
        session_key
    from sf_agent_work
    inner join (
        select key as session_key, work_item_id from sf_sessions
        where key in (select session_key from shown)
    ) using (work_item_id)
    where bot_id is null and has_bot_id

    union all by name

    select
        occurred_at as happened_at,
        4 as place,
        'fallback' as kind,
        lower(tier) as name,
        if(is_success, 'succeeded', 'failed') as status,
        reason as text,
        key,
        session_key
    from sf_fallback_log
    where session_key in (select session_key from shown)
)

select * exclude (place, key, session_key), session_key::varchar as conversation
from events
order by happened_at, place, key;
