-- One row for each thing that happened in the conversation, in time order.
-- Finding the rows first, by their keys alone, spares reading anyone else's text.
-- Needs: counted_interactions, counted_messages
create or replace temp table interactions as
select key
from counted_interactions
where session_key = getvariable('session_key');

create or replace temp table message_rows as
select rowid as place from counted_messages where session_key = getvariable('session_key')
union
select rowid from counted_messages
where session_key is null and interaction_key in (from interactions);

create or replace temp table step_rows as
select rowid as place from sf_steps where interaction_key in (from interactions);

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
        interaction_key as key
    from judged_turns
    where session_key = getvariable('session_key')

    union all by name

    select
        sent_at as happened_at,
        if(type = 'INPUT', 1, 2) as place,
        if(type = 'INPUT', 'user', 'agent') as kind,
        content as text,
        key
    from sf_messages
    where sf_messages.rowid in (from message_rows)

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
        key
    from sf_steps
    where rowid in (from step_rows)

    union all by name

    select
        requested_at as happened_at,
        4 as place,
        'omni-channel' as kind,
        'offered to a person' as name,
        seconds_between(requested_at, accepted_at) as seconds,
        if(accepted_at is null, status, 'accepted') as status,
        key
    from sf_agent_work
    where
        bot_id is null
        and has_bot_id
        and work_item_id in (
            select work_item_id from sf_sessions where key = getvariable('session_key')
        )

    union all by name

    select
        occurred_at as happened_at,
        4 as place,
        'fallback' as kind,
        lower(tier) as name,
        if(is_success, 'succeeded', 'failed') as status,
        reason as text,
        key
    from sf_fallback_log
    where session_key = getvariable('session_key')
)

select * exclude (place, key) from events order by happened_at, place, key;
