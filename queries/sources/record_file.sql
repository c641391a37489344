-- One file's rows, under the names that all the object's files share.
select
    left(trim({id}::varchar), 15) as "record key",
    {number} as "record file",
    file_row_number + 1 as "record row",
    as_name({is_deleted}::varchar) as "record flag",
    try_cast("record flag" as boolean) as "record deleted",
    try_cast({modified_at}::varchar as timestamptz) as "record modified"
    {fields}
from read_parquet(getvariable('paths')[{number}], hive_partitioning = false)
