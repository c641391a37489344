-- A file that could not be read is made good by one of the same name, or by an import that spans
-- all that the table holds of that time.
delete from cut_exports as cuts
where name = $name and skipped_file is not null and (
    list_contains($files::varchar[], parse_filename(skipped_file, true))
    or (
        select min({time}) >= $started_at and max({time}) <= $ended_at
        from {table}
        where {time} between cuts.started_at and cuts.ended_at
    )
);
