-- One row for each value of a column. The result says whether those are record ids.
create or replace temp table children as
with written as (
    select {field} as value, count(*) as children
    from exported
    anti join uncounted on "record place" = place
    where {field} is not null
    group by all
)

select
    -- Salesforce's own spelling of an empty lookup is all zeros.
    nullif(as_record_id(left(value, 40)), '000000000000000AAA') as parent_id,
    parent_id ~ '^[a-zA-Z0-9]{{18}}$' and parent_id ~ '\d' as is_id,
    children
from written;

-- Reports show a dash for no value.
select
    coalesce(sum(children) filter (is_id), 0) as ids,
    coalesce(sum(children) filter (not is_id and parent_id <> '-'), 0) as others,
    min(parent_id) filter (not is_id and parent_id <> '-') as example
from children;
