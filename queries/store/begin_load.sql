-- Rows carry the number of the load that last changed them.
set variable load_id = (select last_load_id + 1 from afaudit_store);

-- Sessions that lose a row to this load.
create or replace temp table displaced (session_key uuid);
