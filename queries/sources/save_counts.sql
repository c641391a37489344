copy counts to $target (format parquet);
