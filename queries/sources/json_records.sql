-- One row for each record in an array, in JSON Lines, or in a query reply.
create or replace temp table records as
select
    unnest(coalesce(
        (json -> '$.result.records')::json[],
        (json -> '$.records')::json[],
        [json]
    )) as record
from read_json_objects($path, maximum_object_size = $max_bytes);

select coalesce(list(distinct header order by header), []) as headers
from (select unnest(json_keys(record)) as header from records)
where header <> '';
