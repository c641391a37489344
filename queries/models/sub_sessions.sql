-- One row for each delegated session whose conversation has changed with this load. A session
-- whose parent is not loaded is a conversation of its own until the parent arrives.
create or replace temp table adopted as
with recursive parents as materialized (
    select key as session_key, to_key(parent_session_id) as parent_key
    from sf_sessions
    where parent_session_id <> id and to_key(parent_session_id) in (select key from sf_sessions)
),

descendants as (
    select session_key, parent_key as conversation_key
    from parents
    where parent_key not in (select session_key from parents)
    union all
    select parents.session_key, conversation_key
    from parents
    inner join descendants on parents.parent_key = descendants.session_key
)

from descendants except from sub_sessions;

delete from sub_sessions where session_key in (select session_key from adopted);
insert into sub_sessions from adopted;

select exists (from sub_sessions) as has_sub_sessions;
