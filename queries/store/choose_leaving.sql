-- One row for each stored row that is to be removed, with its time.
create or replace temp table leaving as
select key, {time} as happened_at
from {table}
where
    (not $has_files or key in (select key from in_files where source = $source))
    and ($since::timestamptz is null or {time} >= $since)
    and ($until::timestamptz is null or {time} < $until);

select count(*) as rows, min(happened_at) as first_at, max(happened_at) as last_at from leaving;
