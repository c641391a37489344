copy (
    select * replace ({changes}) from read_parquet($path, hive_partitioning = false)
) to $target (format parquet, row_group_size 8192);
