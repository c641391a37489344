-- One row for each value of a column. The result says whether those are record ids.
create or replace temp table children as
with written as (
    select left({field}::varchar, 40) as value, count(*) as children from records_once group by value
)

select
    as_record_id(nullif(nullif(trim(value), '000000000000000AAA'), '000000000000000')) as parent_id,
    parent_id ~ '^[a-zA-Z0-9]{{18}}$' and parent_id ~ '\d' as is_id,
    children
from written;

select
    coalesce(sum(children) filter (is_id), 0) as ids,
    coalesce(sum(children) filter (not is_id), 0) as others,
    min(parent_id) filter (not is_id) as example
from children;
