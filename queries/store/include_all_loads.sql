set variable load_id = 0;
create or replace temp table displaced (session_key uuid);
