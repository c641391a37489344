-- One row for each lookup.
-- Needs: heavy_parents, snapshots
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
