-- One file's rows, under the names that all the object's files share.
select
    left(as_name({id}::varchar), 15) as "record key",
    -- The file in the high bits, the row in the low.
    ({number}::bigint << 40) + file_row_number + 1 as "record place",
    as_name({is_deleted}::varchar) as "record flag",
    try_cast("record flag" as boolean) as "record deleted",
    try_cast({modified_at}::varchar as timestamptz) as "record modified"
    {fields}
from read_parquet(getvariable('paths')[{number}], hive_partitioning = false)
