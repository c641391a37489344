-- One row for each action that touched a skewed parent, or returned more records than the cap.
-- Needs: action_calls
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
    examples(if(is_on_skew or records_returned > $context_cap, session_id, null)) as example_sessions
from action_calls
group by agent, action
having calls_on_skew + oversized_results > 0
order by calls_on_skew desc, oversized_results desc, agent, action;
