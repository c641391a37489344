-- One row for each lookup, as of the count that speaks for the window.
create or replace temp table snapshots as
with nearest as (
    select distinct on (lower(object), lower(field))
        object,
        field,
        observed_at,
        records,
        parents,
        kept_above
    from sf_parent_counts
    where parent_id is null and snapshot_rank(observed_at) is not null
    order by lower(object), lower(field), snapshot_rank(observed_at)
)

-- An object that was later found too small to count has no skew left, and a refusal to count one
-- ends with any later count of it.
from nearest
where
    not exists (
        from nearest as small
        where
            small.field = '(any)' and small.object = nearest.object
            and small.observed_at > nearest.observed_at and snapshot_rank(small.observed_at) < 0
    )
    and not (field = '(refused)' and exists (
        select later.observed_at
        from sf_parent_counts as later
        where lower(later.object) = lower(nearest.object) and later.observed_at > nearest.observed_at
        group by later.observed_at
        having not bool_or(later.field = '(refused)')
    ));
