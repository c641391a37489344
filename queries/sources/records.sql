-- Large exports are counted on disk.
set memory_limit = '400MB';
set threads = 2;
set preserve_insertion_order = false;
set variable paths = $paths;

create or replace temp view exported as
{files};

create or replace temp table repeated as
select "record key" from exported
where "record key" <> ''
group by "record key"
having count(*) > 1;

-- Of a record's rows, the newest that has the column says whether it is deleted.
create or replace temp table deleted as
select "record key" from exported semi join repeated using ("record key")
where "record deleted" is not null
qualify
    row_number() over (
        partition by "record key"
        order by "record modified" desc nulls last, "record file" desc, "record row" desc
    ) = 1
    and "record deleted";

create or replace temp table counts (
    Object varchar, Field varchar, ParentId varchar, Children bigint,
    Records bigint, Parents bigint, KeptAbove bigint, ObservedAt timestamptz
);
