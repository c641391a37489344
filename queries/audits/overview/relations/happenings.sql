-- One row for each thing that went wrong or changed, from four weeks before the window.
-- Needs: counted_jobs, deliveries
create or replace temp table happenings as
from (
    select
        coalesce(completed_at, created_at) as happened_at,
        'Async failures' as lane,
        coalesce(class_name, '(unknown)') as name,
        null as agent,
        '' as seen_in
    from counted_jobs
    where status in ('Failed', 'Aborted') or errors > 0
    union all
    select occurred_at, 'Limit breaches', failure_reason, null, 'event logs'
    from sf_apex_exceptions
    where failure_reason like '% limit'
    union all
    select started_at, 'Limit breaches', failure_reason, null, 'agent actions'
    from sf_steps
    inner join turn_facts using (interaction_key)
    where type = 'ACTION_STEP' and failure_reason like '% limit' and is_wanted(agent, is_test)
    union all
    select occurred_at, 'Breaker changes', service || ' ' || lower(state), null, ''
    from sf_breaker_log
    where state in ('OPEN', 'CLOSED')
    union all
    select published_at, 'Event gaps', event_type, null, '' from deliveries where is_gap
    union all
    (
        select min(started_at), 'Releases', agent || ' ' || version, agent, ''
        from conversation_facts
        where version is not null and is_wanted(agent, is_test)
        group by agent, version
        qualify row_number() over (partition by agent order by min(started_at), version) > 1
    )
)
where happened_at >= getvariable('since') - interval 28 days and happened_at < getvariable('until');
