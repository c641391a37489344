-- Nothing is sniffed or skipped: a row that does not fit the header is an error.
copy (
    from read_csv(
        $path,
        auto_detect = false,
        header = true,
        columns = $columns,
        delim = $separator,
        quote = '"',
        escape = '"',
        max_line_size = $max_bytes,
        buffer_size = 2 * $max_bytes
    )
    where concat(*columns(*)) <> ''
) to $target (format parquet);
