create or replace temp view staged as
select *, to_key(session_id) as session_key from typed;
