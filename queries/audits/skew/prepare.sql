-- One row for each lookup, as of its newest count up to the window's end, or else its first after.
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
    where parent_id is null
    order by
        lower(object), lower(field), observed_at >= getvariable('until'),
        abs(seconds_between(observed_at, getvariable('until')))
)

-- An object that was later found too small to count has no skew left, and a refusal to count one
-- ends with any later count of it.
from nearest
where
    not exists (
        from nearest as small
        where
            small.field = '(any)' and small.object = nearest.object
            and small.observed_at > nearest.observed_at and small.observed_at < getvariable('until')
    )
    and not (field = '(refused)' and exists (
        select later.observed_at
        from sf_parent_counts as later
        where lower(later.object) = lower(nearest.object) and later.observed_at > nearest.observed_at
        group by later.observed_at
        having not bool_or(later.field = '(refused)')
    ));

create or replace temp table heavy_parents as
select object, field, parent_id, children::bigint as children, relative_cost, records, observed_at
from (select * exclude (records) from sf_parent_counts where parent_id is not null)
inner join (select object, field, observed_at, records from snapshots)
    using (object, field, observed_at);

-- One row for each skewed parent.
create or replace temp table skewed as
select *, md5_number_lower(left(parent_id, 15)) as parent_hash
from heavy_parents
where children > $most_children;

set variable skewed_hashes = (select coalesce(list(distinct parent_hash), []) from skewed);

create or replace temp table action_calls as
select
    agent,
    name as action,
    seconds_between(started_at, ended_at) as seconds,
    failure_reason is not null as is_failed,
    records_returned,
    list_intersect(record_hashes, getvariable('skewed_hashes')) as touched,
    coalesce(len(touched) > 0, false) as is_on_skew,
    case when is_on_skew or records_returned > $context_cap then session_id end as session_id
from audited_steps
where type = 'ACTION_STEP';
