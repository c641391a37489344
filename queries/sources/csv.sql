-- Nothing is sniffed: a row that does not fit the header is an error.
copy (
    from read_csv(
        $path,
        auto_detect = false,
        skip = $title_lines,
        header = true,
        columns = $columns,
        delim = $separator,
        quote = '"',
        escape = '"',
        hive_partitioning = false,
        max_line_size = $max_bytes,
        buffer_size = 2 * $max_bytes
    )
    -- Files that were joined end to end repeat their header.
    where nullif(concat(*columns(*)), $header) <> ''
) to $target (format parquet, row_group_size $group_size);
