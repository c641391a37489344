update afaudit_store
set org_name = coalesce($name, org_name), is_sandbox = coalesce($is_sandbox, is_sandbox);
