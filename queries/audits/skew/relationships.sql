-- One row for each lookup, as of its newest count up to the window's end, or else its first after.
create or replace temp table snapshots as
with nearest as (
    select distinct on (lower(object), lower(field)) object, field, observed_at, records, parents, kept_above
    from sf_parent_counts
    where parent_id is null
    order by
        lower(object), lower(field), observed_at >= getvariable('until'),
        abs(seconds_between(observed_at, getvariable('until')))
)

-- An object that was later found too small to count has no skew left.
from nearest
where not exists (
    from nearest as small
    where
        small.field = '(any)' and small.object = nearest.object
        and small.observed_at > nearest.observed_at and small.observed_at < getvariable('until')
);

create or replace temp table heavy_parents as
select object, field, parent_id, children::bigint as children, relative_cost, records, observed_at
from (select * exclude (records) from sf_parent_counts where parent_id is not null)
inner join (select object, field, observed_at, records from snapshots) using (object, field, observed_at);

select
    object,
    field,
    timezone($zone, observed_at)::date as counted_on,
    snapshots.records::bigint as records,
    parents::bigint as parents,
    count(*) filter (children > $context_cap) as over_context_cap,
    count(*) filter (children > $most_children) as skewed,
    max(children) as most_children,
    kept_above::bigint as counted_above
from snapshots
left join heavy_parents using (object, field, observed_at)
group by object, field, observed_at, snapshots.records, parents, kept_above
order by most_children desc nulls last, records desc, object, field;
