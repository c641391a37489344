-- One row for each interaction of the part. `turn_key` is the turn that its steps count towards:
-- itself, or for a delegated session's, the user's turn that was under way.
with interactions as materialized (
    select
        key, id, session_key, session_id, type, topic, started_at, ended_at, is_test,
        to_key(session_id) <> session_key as is_in_sub_session
    from sf_interactions
    anti join second_copies using (key)
    where may_be_in_part(started_at) and session_key in (from part)
),

delegating_turns as (
    from interactions
    where
        type = 'TURN'
        and not is_in_sub_session
        and session_key in (select conversation_key from sub_sessions)
),

delegations as (
    select delegated.key, delegating_turns.key as turn_key
    from (from interactions where is_in_sub_session) as delegated
    asof inner join delegating_turns
        on delegated.session_key = delegating_turns.session_key
        and delegated.started_at >= delegating_turns.started_at
)

select
    interactions.*,
    coalesce(turn_key, key) as turn_key,
    turn_key is not null as is_delegated
from interactions
left join delegations using (key)
-- The end of a delegated session is not the end of its conversation.
where type = 'TURN' or not is_in_sub_session
