copy (
    select unnest(from_json(record, $structure)) from records
) to $target (format parquet);
