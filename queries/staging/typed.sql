-- One row for each row of the batch, under the store's names and types.
create or replace temp view typed as
select
    coalesce(to_key({id}), md5(concat_ws('|', 'NOT_SET', {fallback_key}))::uuid) as key,
    {columns},
    -- Only lets a row that is already stored be skipped early, so it need not be stable.
    hash({headers} getvariable('reading')::varchar) as row_hash,
    getvariable('load_id')::bigint as load_id,
    place
from source;
