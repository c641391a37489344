-- A whole export settles the doubts about its span. The span of a file that could not be read is
-- only a guess, so any overlap settles that.
delete from cut_exports
where name = $name and not $is_cut and case
    when started_at is null then true
    when skipped_file is null then started_at >= $started_at::timestamptz and ended_at <= $ended_at::timestamptz
    else started_at <= $ended_at::timestamptz and ended_at >= $started_at::timestamptz
end;

insert into cut_exports by name
select $name as name, now() as imported_at, $started_at::timestamptz as started_at, $ended_at::timestamptz as ended_at,
    $total as total, $skipped_file as skipped_file
where $is_cut;
