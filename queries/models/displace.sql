-- Needs: retrieved
insert into displaced
select session_key from touched
union
-- A session that loses evidence must be scored again.
select session_key from sf_gateway_requests where load_id = getvariable('load_id')
union
select session_key from retrieved where getvariable('load_id') in (load_id, record_load_id)
union
-- A delegated session is set free, and is adopted again if its parent remains.
select unnest([session_key, conversation_key]) from sub_sessions
where conversation_key in (
    select coalesce(conversation_key, session_key) from touched left join sub_sessions using (session_key)
);

delete from sub_sessions where session_key in (from displaced);
