select
    coalesce(swept_load_id < last_load_id, false) as is_unswept,
    has_residue,
    swept_load_id,
    last_load_id,
    purge_key
from afaudit_store;
