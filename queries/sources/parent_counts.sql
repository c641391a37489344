-- The long form of an id means the same in any letter case.
insert into counts by name
with parents as materialized (
    select arg_max(parent_id, (children, parent_id)) as ParentId, sum(children) as Children
    from children
    where is_id
    group by upper(parent_id)
),

kept as (
    from parents where Children > $kept_above
    union all by name
    select
        (select sum(children) from children) as Records,
        count(*) as Parents,
        $kept_above as KeptAbove
    from parents
)

select *, $object as Object, $field as Field, $observed_at as ObservedAt from kept;
