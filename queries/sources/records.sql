set preserve_insertion_order = false;
set variable paths = $paths;

create or replace temp view exported as
{files};

-- Hashes are small. One that repeats by chance only sends its rows the longer way.
create or replace temp table repeated as
select hash("record key") as key_hash
from exported
where "record key" is not null
group by key_hash
having count(*) > 1;

create or replace temp table counts (
    Object varchar, Field varchar, ParentId varchar, Children bigint,
    Records bigint, Parents bigint, KeptAbove bigint, ObservedAt timestamptz
);
