-- One row for each value of a column. The result says whether those are record ids.
create or replace temp table children as
with once as (
    select {field} as value
    from exported anti join repeated using ("record key")
    where {field} is not null and "record deleted" is not true and concat("record key", {field}) <> ''

    union all

    -- A narrower or an older file never hides what a record's newest row says.
    select {field}
    from exported
    semi join repeated using ("record key")
    anti join deleted using ("record key")
    where {field} is not null
    qualify row_number() over (
        partition by "record key"
        order by "record modified" desc nulls last, "record file" desc, "record row" desc
    ) = 1
),

written as (
    select left(value, 40) as value, count(*) as children from once group by all
)

select
    as_record_id(nullif(nullif(trim(value), '000000000000000AAA'), '000000000000000')) as parent_id,
    parent_id ~ '^[a-zA-Z0-9]{{18}}$' and parent_id ~ '\d' as is_id,
    children
from written;

-- Reports show a dash for no value.
select
    coalesce(sum(children) filter (is_id), 0) as ids,
    coalesce(sum(children) filter (not is_id and parent_id <> '-'), 0) as others,
    min(parent_id) filter (not is_id and parent_id <> '-') as example
from children;
