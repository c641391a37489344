-- Every version of each contested key: the stored one and those arriving.
create or replace temp table versions as
select *, true as is_stored
from {table}
where key in (select key from held_back where is_contested)
union all by name
select * exclude (place), false as is_stored
from staged
where place in (select place from held_back where is_contested);

create or replace temp table folded as select * exclude (is_stored) from versions limit 0;

describe folded;
