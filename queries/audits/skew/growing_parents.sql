-- One row for each parent that will be skewed within ten years, by a line through 90 days of
-- counts.
-- Needs: heavy_parents
with growth as (
    select
        object,
        field,
        parent_id,
        latest.children,
        latest.observed_at,
        regr_slope(
            earlier.children, seconds_between(latest.observed_at, earlier.observed_at) / 86400
        ) as children_a_day
    from heavy_parents as latest
    inner join sf_parent_counts as earlier using (object, field, parent_id)
    where
        latest.children <= $most_children
        and seconds_between(earlier.observed_at, latest.observed_at) between 0 and 90 * 86400
    group by object, field, parent_id, latest.children, latest.observed_at
    having max(seconds_between(earlier.observed_at, latest.observed_at)) >= 20 * 3600
)

select
    * exclude (observed_at) replace (round(children_a_day, 6) as children_a_day),
    ceil(round(($most_children + 1 - children) / children_a_day, 6))::integer as days_left,
    timezone($zone, observed_at)::date + days_left as skewed_on
from growth
where children_a_day * 3650 > $most_children + 1 - children
order by days_left, object, field, parent_id;
