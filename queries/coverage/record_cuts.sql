-- A whole export settles the doubts about its span.
delete from cut_exports
where name = $name and not $is_cut and (
    started_at is null
    or (skipped_file is null and started_at >= $started_at and ended_at <= $ended_at)
);

insert into cut_exports by name
select $name as name, now() as imported_at, $started_at::timestamptz as started_at, $ended_at::timestamptz as ended_at,
    $total as total, $skipped_file as skipped_file
where $is_cut;
