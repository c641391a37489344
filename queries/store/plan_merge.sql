-- Decide what to do with each row of the batch. A row that says nothing new is
-- dropped, the only news about a new key is appended, and the rest is contested.
create or replace temp table arrivals as select key, row_hash, place from typed;

create or replace temp table known as
select key, row_hash from {table} where key in (select key from arrivals);

create or replace temp table repeats as
from arrivals
where key in (select key from arrivals group by key having count(*) > 1 union all select key from known);

create or replace temp table news as
select
    key,
    min(place) as place,
    count(*) over (partition by key) > 1 or key in (select key from known) as is_contested
from repeats
anti join known using (key, row_hash)
group by key, row_hash;

create or replace temp table held_back as
select place from repeats
except
select place from news where not is_contested;

select
    (select count(*) from arrivals) - (select count(*) from held_back) as fresh_keys,
    (select count(distinct key) from news where is_contested) as contested_keys;
