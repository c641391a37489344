-- Copy the rows of one org, and those that name none. One row: how many were its own, and others'.
create or replace temp table orgs as
select
    file_row_number as place,
    left(list_filter([{headers}], lambda id: starts_with(id, '00D'))[1], 15) as org_id
from read_parquet($path, hive_partitioning = false);

copy (
    from read_parquet($path, hive_partitioning = false)
    where file_row_number not in (select place from orgs where org_id <> $org_id)
) to $target (format parquet);

select count(*) filter (org_id = $org_id) as own, count(*) filter (org_id <> $org_id) as others
from orgs;
