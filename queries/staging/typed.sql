-- One row for each row of the batch, under the store's names and types.
create or replace temp view renamed as
select {columns}, source_file from source;

create or replace temp view typed as
select
    to_key(coalesce(id, concat_ws('|', 'NOT_SET', {fallback_key}))) as key,
    * exclude (source_file),
    -- Only lets a repeated row be skipped early, so it need not be stable.
    hash({values}{presence}) as row_hash,
    getvariable('load_id')::bigint as load_id
from renamed;
