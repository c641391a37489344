select org_id, is_demo, last_load_id > 0 as has_rows from afaudit_store;
