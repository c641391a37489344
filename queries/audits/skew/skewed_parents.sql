-- One row for each skewed parent, those that agents touch most first. A filter is selective
-- by the org's query plan, or else by the optimizer's published thresholds.
-- Needs: action_calls, skewed
with touches as (
    select
        parent_hash,
        count(*) as agent_calls,
        list_sort(list(distinct action) filter (action is not null)) as actions,
        examples(session_id) as example_sessions
    from (
        select unnest(touched) as parent_hash, action, session_id from action_calls where is_on_skew
    )
    group by parent_hash
)

select
    object,
    field,
    parent_id,
    children,
    case
        when field ilike 'OwnerId' then 'ownership'
        when field ilike 'AccountId' then 'account'
        else 'lookup'
    end as kind,
    coalesce(agent_calls, 0) as agent_calls,
    coalesce(
        relative_cost <= 1,
        children <= 1e-6 + least(0.3 * least(records, 1e6) + 0.15 * greatest(records - 1e6, 0), 1e6)
        / if(ends_with(lower(field), '__c'), 3, 1)
    ) as is_selective,
    if(relative_cost is null, 'thresholds', 'query plan') as selectivity_from,
    timezone($zone, observed_at)::date as counted_on,
    coalesce(actions, []) as actions,
    coalesce(example_sessions, []) as example_sessions
from skewed
left join touches using (parent_hash)
order by agent_calls desc, children desc, object, field, parent_id;
