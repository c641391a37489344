-- One row for each record in an array or in JSON Lines. Data 360 sends rows as lists, with
-- their `$names` apart, and the limits are one object with a key for each.
create or replace temp table records as
select
    unnest(case
        when $names::varchar[] is not null and starts_with(json, '[')
            then [to_json(map($names::varchar[], json::json[]))]
        when json::varchar ~ '^\{\s*"\w+"\s*:\s*\{[^\[]*"Remaining"' then [
            json_object(
                'Name', one.key,
                'Max', json_extract(one.value, 'Max'),
                'Remaining', json_extract(one.value, 'Remaining')
            )
            for one in map_entries(json::map(varchar, json))
        ]
        else [json]
    end) as record
from read_json_objects(
    $path, format = $format, maximum_object_size = $max_bytes, hive_partitioning = false
);

select
    (
        select coalesce(list(distinct header order by header), [])
        from (select unnest(json_keys(record)) as header from records)
        where header <> ''
    ) as headers,
    count(*) as row_count,
    (
        select min(place) from (select record, row_number() over () as place from records)
        where not starts_with(record, '{') and record::varchar <> 'null'
    ) as stray_row
from records;
