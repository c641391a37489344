-- A store forgets its org with the last row that names it, unless it has been synced with that org.
update afaudit_store
set
    last_load_id = getvariable('load_id'),
    org_id = if(is_demo or exists (from source_runs) or {names_org}, org_id, null);
