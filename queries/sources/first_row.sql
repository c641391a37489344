from read_parquet($path, hive_partitioning = false) limit 1;
