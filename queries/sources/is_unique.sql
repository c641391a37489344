select count(distinct {field}) = count(*) as is_unique from read_parquet($path);
