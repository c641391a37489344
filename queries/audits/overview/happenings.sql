-- One row for each ten minutes, lane and kind of thing that went wrong or changed.
-- Needs: counted_jobs, deliveries
with happenings as (
    select
        coalesce(completed_at, created_at) as happened_at,
        'Async failures' as lane,
        coalesce(class_name, '(unknown)') as name,
        null as agent
    from counted_jobs
    where status in ('Failed', 'Aborted') or errors > 0
    union all
    select occurred_at, 'Limit breaches', failure_reason, null
    from sf_apex_exceptions
    where failure_reason like '% limit'
    union all
    select occurred_at, 'Breaker changes', service || ' ' || lower(state), null
    from sf_breaker_log
    where state in ('OPEN', 'CLOSED')
    union all
    select published_at, 'Event gaps', event_type, null from deliveries where is_gap
    union all
    (
        select min(started_at), 'Releases', agent || ' ' || version, agent
        from conversation_facts
        where version is not null and is_wanted(agent, is_test)
        group by agent, version
        qualify row_number() over (partition by agent order by min(started_at), version) > 1
    )
)

select min(happened_at) as happened_at, lane, name, agent, count(*) as times
from happenings
where happened_at >= getvariable('since') - interval 1 day and happened_at < getvariable('until')
group by epoch(happened_at)::bigint // 600, lane, name, agent
order by happened_at, lane, name;
