-- Sort the batch's keys into fresh ones, which are simply appended, and held-back
-- ones. Of those, only a key with something new to say is contested.
create or replace temp table arrivals as select key, row_hash from typed;

create or replace temp table known as
select key, row_hash from {table} where key in (select key from arrivals);

create or replace temp table held_back as
select key from arrivals group by key having count(*) > 1
union
select key from known;

create or replace temp table contested as
select distinct key
from (from arrivals where key in (select key from held_back)) as repeats
anti join known using (key, row_hash);

select
    (select count(*) from arrivals where key not in (select key from held_back)) as fresh_keys,
    (select count(*) from contested) as contested_keys;
