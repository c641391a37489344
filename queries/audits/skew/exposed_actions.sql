-- One row for each action that touched a skewed parent, or returned more records than the cap.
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

select
    agent,
    action,
    count(*) filter (is_on_skew) as calls_on_skew,
    count(*) filter (not is_on_skew) as other_calls,
    median(seconds) filter (is_on_skew) as median_on_skew_seconds,
    median(seconds) filter (not is_on_skew) as median_elsewhere_seconds,
    avg(is_failed::int) filter (is_on_skew) as on_skew_failure_rate,
    avg(is_failed::int) filter (not is_on_skew) as elsewhere_failure_rate,
    count(*) filter (records_returned > $context_cap) as oversized_results,
    max(records_returned) as most_records,
    examples(session_id) as example_sessions
from action_calls
group by agent, action
having calls_on_skew + oversized_results > 0
order by calls_on_skew desc, oversized_results desc, agent, action;
