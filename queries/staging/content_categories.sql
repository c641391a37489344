-- A value is a score, a count, a flag or prose.
create or replace temp view staged as
select *, coalesce(try_cast(value as double), try_cast(value as boolean)::int) as score from typed;
