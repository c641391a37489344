delete from source_runs where list_contains($sources, source) and ran_at = $ran_at;

insert into source_runs select unnest($sources), $ran_at, $status, $rows_read, $detail;
