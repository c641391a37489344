copy (
    select * {parent_fields}
    from (
        select unnest(from_json(record, $structure))
        from records
        where record::varchar not in ('null', '{{}}')
    )
) to $target (format parquet, row_group_size $group_size);

drop table records;
