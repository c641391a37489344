select coalesce(swept_load_id < last_load_id, false) as is_unswept, has_residue from afaudit_store;
