-- One row for each call of an action.
-- Needs: audited_steps, skewed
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
