-- A stored row is dropped if the arriving one has all that it has. Otherwise it loses only its
-- times, since the facts that were drawn from its other values cannot be told apart.
create or replace temp table replaced as
select key, $has_all_text and {is_whole} as is_whole, {given_times}
from versions
where key in (select key from conflicts)
group by key;

delete from versions where origin < 0 and key in (select key from replaced where is_whole);
insert into versions by name select key, -2 as origin from replaced where is_whole;

update versions
set row_hash = null, {cleared_times}
from replaced
where versions.key = replaced.key and origin < 0;

-- The rows whose contradiction remains.
select count(distinct key) as rows
from conflicts
inner join replaced using (key)
where not is_whole and not list_has_all($times::varchar[], names);
