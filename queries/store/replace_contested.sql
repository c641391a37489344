-- Write the folded rows that differ from what is stored.
create or replace temp table changed as
select key, key in (select key from versions where origin < 0) as is_stored
from (
    select key, hash(*columns(* exclude (row_hash, load_id))) from folded
    except
    select key, hash(*columns(* exclude (row_hash, load_id, origin)))
    from versions
    where origin < 0
);

delete from {table} where key in (select key from changed where is_stored);

insert into {table} by name from folded where key in (select key from changed);

drop table versions;
drop table folded;

select count(*) filter (not is_stored) as added, count(*) filter (is_stored) as updated
from changed;
