-- One row for each entry point and limit. An action's breach can be in both sources, so they are
-- not added.
-- Needs: audited_steps
with breaches as (
    select
        coalesce(name, '(unknown)') as entry_point,
        'agent actions' as seen_in,
        failure_reason,
        started_at as happened_at,
        session_id
    from audited_steps
    where type = 'ACTION_STEP' and failure_reason like '% limit'
    union all
    select coalesce(entry_point, '(unknown)'), 'event logs', failure_reason, occurred_at, null
    from sf_apex_exceptions
    where in_window(occurred_at) and failure_reason like '% limit'
)

select
    entry_point,
    failure_reason as limit_name,
    seen_in,
    count(*) as breaches,
    max(happened_at) as last_at,
    examples(session_id) as example_sessions
from breaches
group by entry_point, failure_reason, seen_in
order by breaches desc, entry_point, limit_name, seen_in;
