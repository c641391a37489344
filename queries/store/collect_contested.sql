-- Every version of each contested key: the stored one and those arriving. `origin` numbers the
-- batch's files from 0. It is -1 for an earlier file of this load, and -2 for an earlier load.
create or replace temp table versions as
select *, if(load_id = getvariable('load_id'), -1, -2) as origin
from {table}
where key in (select key from held_back where is_contested)
union all by name
select * exclude (place), place >> 40 as origin
from staged
where place in (
    select place from held_back where key in (select key from held_back where is_contested)
);

create or replace temp table folded as select * exclude (origin) from versions limit 0;

describe folded;
