-- Large exports are counted on disk.
set memory_limit = '400MB';
set preserve_insertion_order = false;
set variable paths = $paths;

create or replace temp view exported as
select *, file_index as afaudit_file
from read_parquet(getvariable('paths'), union_by_name = true, hive_partitioning = false);

create or replace temp table counts (
    Object varchar, Field varchar, ParentId varchar, Children bigint,
    Records bigint, Parents bigint, KeptAbove bigint, ObservedAt timestamptz
);

describe exported;
