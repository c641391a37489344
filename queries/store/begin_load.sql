-- Rows carry the number of the load that last changed them.
set variable load_id = (select last_load_id + 1 from afaudit_store);

select org_id, is_demo, last_load_id > 0 as has_rows from afaudit_store;
