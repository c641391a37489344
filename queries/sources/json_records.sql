-- One row for each record in an array, in JSON Lines, or in a reply.
create or replace temp macro is_list(document, path) as json_type(document, path) = 'ARRAY';

create or replace temp macro items(document, path) as json_extract(document, path)::json[];

-- Data 360 sends rows as lists, and their names apart.
create or replace temp macro zipped(names, rows) as [to_json(map(names, row::json[])) for row in rows];

create or replace temp table records as
with documents as (
    select json, json_keys(json) as keys
    from read_json_objects($path, maximum_object_size = $max_bytes, hive_partitioning = false)
),

shaped as (
    select
        json,
        keys,
        case
            when 'result' in keys and is_list(json, '$.result.records') then 'cli query'
            when 'result' in keys and is_list(json, '$.result') then 'cli list'
            when 'records' in keys and is_list(json, '$.records') then 'query'
            when 'metadata' in keys and is_list(json, '$.metadata') and is_list(json, '$.data[0]') then 'sql'
            when 'data' in keys and json_type(json, '$.data[0]') = 'OBJECT' then 'data'
            when 'actions' in keys and json_exists(json, '$.actions[0].returnValue') then 'builder'
            when ends_with(keys[1], '__c') or 'Id' in keys then 'record'
            when json_exists(json_extract(json, '/' || keys[1]), '$.Remaining') then 'limits'
        end as shape
    from documents
)

select
    unnest(case shape
        when 'cli query' then items(json, '$.result.records')
        when 'cli list' then items(json, '$.result')
        when 'query' then items(json, '$.records')
        when 'sql' then zipped([json_extract_string(one, 'name') for one in items(json, '$.metadata')], items(json, '$.data'))
        when 'data' then items(json, '$.data')
        when 'builder' then [json_extract(one, 'returnValue') for one in items(json, '$.actions')]
        when 'limits' then [
            json_object(
                'Name', one.key,
                'Max', json_extract(one.value, 'Max'),
                'Remaining', json_extract(one.value, 'Remaining')
            )
            for one in map_entries(json::map(varchar, json))
        ]
        else [json]
    end) as record,
    try_cast(case shape
        when 'cli query' then json ->> '$.result.totalSize'
        when 'query' then json ->> '$.totalSize'
        when 'sql' then json ->> '$.status.rowCount'
    end as bigint) as total
from shaped;

select
    (
        select coalesce(list(distinct header order by header), [])
        from (select unnest(json_keys(record)) as header from records)
        where header <> ''
    ) as headers,
    count(*) as row_count,
    max(total) as total,
    (
        select min(place) from (select record, row_number() over () as place from records)
        where not starts_with(record, '{') and record <> 'null'
    ) as stray_row
from records;
