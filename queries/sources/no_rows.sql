copy (
    select unnest(from_json('{}', $structure)) limit 0
) to $target (format parquet);
