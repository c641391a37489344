-- The place of each row that does not count, for a column that only `$files` have. Of a
-- record's rows, the newest that has the column counts, unless the record is deleted.
create or replace temp view repeats as
select
    "record key" as key,
    "record place" as place,
    "record deleted" as is_deleted,
    coalesce(epoch_ms("record modified"), 0)::hugeint * (1::hugeint << 62) + place as recency
from exported
where hash("record key") in (from repeated) and "record key" is not null;

create or replace temp table newest as
select arg_max(place, recency) filter (list_contains($files, place >> 40)) as place
from repeats
group by key
having arg_max(is_deleted, recency) is not true;

create or replace temp table uncounted as
select place
from (
    select "record place" as place from exported
    where "record deleted" or ("record key" is not null and hash("record key") in (from repeated))
)
anti join newest using (place);

drop table newest;
