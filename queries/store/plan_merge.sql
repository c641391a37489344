-- One row for each row of the batch that is not simply appended. One that says nothing
-- new is dropped, the only news about a new key is appended, and the rest is contested.
create or replace temp table held_back as
with arrivals as materialized (select key, row_hash, place from typed),

known as materialized (
    select key, row_hash from {table} where key in (select key from arrivals)
),

-- A hash is half the size of a key, and a row that it wrongly suspects is still news.
repeats as materialized (
    from arrivals
    where hash(key) in (
        select hash(key) as suspect from arrivals group by suspect having count(*) > 1
        union all
        select hash(key) from known
    )
),

news as (
    select
        min(place) as place,
        count(*) over (partition by key) > 1 or key in (select key from known) as is_contested
    from repeats
    anti join known using (key, row_hash)
    group by key, row_hash
)

select key, place, news.is_contested is true as is_contested
from repeats
left join news using (place)
where news.is_contested is not false;

select count(*) as held_back, count(distinct key) filter (is_contested) as contested_keys
from held_back;
