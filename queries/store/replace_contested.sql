-- Write the folded rows that differ from what is stored.
create or replace temp table changed as
select key
from (
    select key, hash(*columns(* exclude (row_hash, load_id))) from folded
    except
    select key, hash(*columns(* exclude (row_hash, load_id, is_stored))) from versions where is_stored
);

delete from {table} where key in (select key from changed semi join known using (key));

insert into {table} by name from folded where key in (select key from changed);

drop table versions;
drop table folded;

select
    count(*) filter (known.key is null) as added,
    count(known.key) as updated
from changed
left join known using (key);
