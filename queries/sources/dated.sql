copy (
    select *, $observed_at as ObservedAt from read_parquet($path, hive_partitioning = false)
) to $target (format parquet);
