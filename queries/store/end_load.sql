update afaudit_store
set org_id = $org_id, is_demo = $demo, last_load_id = getvariable('load_id');
