-- One row for each interaction of the part. A delegated session's turn has a `delegated_by` when it
-- ran during one of the user's turns. Any other is a turn of the user's own.
-- Needs: counted_interactions
with interactions as materialized (
    select
        key, id, session_key, session_id, type, topic, started_at, ended_at, is_test,
        session_key in (select conversation_key from sub_sessions)
        and to_key(session_id) <> session_key as is_in_sub_session
    from counted_interactions
    where may_be_in_part(started_at) and session_key in (from part)
),

-- A greeting has no topic. Two seconds' grace, because the agents have different clocks.
user_turns as (
    select
        turns.key,
        turns.session_key,
        turns.started_at - interval 2 seconds as open_from,
        coalesce(
            greatest(turns.ended_at, max(sent_at) filter (messages.type = 'OUTPUT')),
            turns.started_at + interval 2 minutes
        ) + interval 2 seconds as open_until
    from interactions as turns
    left join (
        from sf_messages
        where may_be_in_part(sent_at) and session_key in (select conversation_key from sub_sessions)
    ) as messages on turns.key = messages.interaction_key
    where
        turns.type = 'TURN'
        and not is_in_sub_session
        and turns.session_key in (select conversation_key from sub_sessions)
    group by turns.key, turns.session_key, turns.started_at, turns.ended_at, topic
    having topic is not null or bool_or(messages.type = 'INPUT')
),

delegations as (
    select delegated.key, arg_max(user_turns.key, (open_from, user_turns.key)) as delegated_by
    from (from interactions where is_in_sub_session) as delegated
    inner join user_turns using (session_key)
    where started_at between open_from and open_until
    group by delegated.key
)

select *, delegated_by is not null as is_delegated
from interactions
left join delegations using (key)
