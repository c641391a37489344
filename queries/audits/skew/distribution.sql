-- One row for each band of size, with the parents in it.
-- Needs: heavy_parents, snapshots
with bands as (
    select lower_edge, lead(lower_edge) over (order by lower_edge) as upper_edge
    from (select distinct unnest([$context_cap, 1000, 5000, $most_children, 100_000]) as lower_edge)
    where lower_edge >= $context_cap
)

select
    if(
        upper_edge is null,
        format('over {:,}', lower_edge),
        format('{:,} to {:,}', lower_edge + 1, upper_edge)
    ) as children,
    count(parent_id) as parents
from bands
left join heavy_parents
    on heavy_parents.children between lower_edge + 1 and coalesce(upper_edge, 1e18)
where exists (from snapshots)
group by lower_edge, upper_edge
order by lower_edge;
