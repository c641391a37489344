-- One row for each text, and each distinct id or name, that may mention a person to be purged.
-- What a listed person wrote after their purge is kept, so a routine sync has little to search.
with reach as (
    select max(before_at) as before_at, max(load_id) as last_load from purges where kind = 'person'
),

candidates as not materialized (
    select source, key, written_at, load_id, text from texts
    union all
    select null, null, written_at, load_id, name from names
    where strlen(name) > 5 and try_cast(name as uuid) is null
),

due as not materialized (
    from candidates, reach
    where
        load_id > $after_load
        and ($is_new or coalesce(written_at < before_at or load_id <= last_load, true))
)

select source, key::varchar, text from due where source is not null
union all
select distinct null, null, text from due where source is null
union all
select 'labels', response_key::varchar, note from labels where note is not null;
