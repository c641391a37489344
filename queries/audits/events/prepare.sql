set variable log_started_at = (select min(occurred_at) from sf_event_log);
set variable log_ended_at = (select max(occurred_at) from sf_event_log);
set variable standard_volume = $standard_volume::varchar[];

create or replace temp macro hours_kept(event_type) as
    if(list_contains(getvariable('standard_volume'), event_type), 24, 72);

create or replace temp view receipts as from sf_event_log where role = 'RECEIVED';

create or replace temp table published as
select
    event_uuid,
    min(event_type) as event_type,
    min(occurred_at) as published_at,
    bool_or(is_logged) as is_logged,
    bool_or(not is_logged) as is_on_bus
from (
    select event_uuid, event_type, occurred_at, true as is_logged
    from sf_event_log
    where role = 'PUBLISHED'
    union all
    select event_uuid, event_type, published_at, false from sf_bus_events
    where published_at >= getvariable('log_started_at')
)
where event_uuid is not null
group by event_uuid;

create or replace temp table expected as
with named as (
    select unnest($named::struct(event_type varchar, subscriber varchar)[], max_depth := 2)
)

select *, '-infinity'::timestamptz as expected_since, true as is_named from named
union all
select event_type, subscriber, min(occurred_at), false
from receipts
where event_type not in (select unnest($named_types::varchar[]))
group by event_type, subscriber;

-- One row for each event and each subscriber that should get it. Events are matched
-- by their UUID, since a jump between replay ids proves nothing.
create or replace temp table deliveries as
with first_receipts as (
    select
        event_uuid,
        subscriber,
        min(occurred_at) as received_at,
        arg_min(replay_id, (occurred_at, id)) as replay_id
    from receipts
    group by event_uuid, subscriber
)

select
    published.*,
    expected.subscriber,
    is_named,
    received_at,
    replay_id,
    greatest(seconds_between(published_at, received_at), if(received_at is null, null, 0))
        as lag_seconds,
    lag_seconds > $late_after_minutes * 60 as is_late,
    received_at is null
    and seconds_between(published_at, getvariable('log_ended_at')) > $late_after_minutes * 60
        as is_gap
from published
inner join expected using (event_type)
left join first_receipts
    on published.event_uuid = first_receipts.event_uuid
    and expected.subscriber is not distinct from first_receipts.subscriber
where published_at >= expected_since or received_at is not null;

-- One row for each receipt that says how it went.
create or replace temp table outcomes as
select
    *,
    case
        when status ~ '(?i)^dead' then 'dead'
        when status ~ '(?i)^(fail|error|retry|time|exception|reject)' then 'failed'
        when status ~ '(?i)^complete' then 'completed'
        when status ~ '(?i)^(succe|ok$|done$|processed$)' then 'succeeded'
        when status ~ '(?i)^resume' then 'resumed'
        when status ~ '(?i)^(skip|duplicate|start|receive|processing)' then 'neutral'
        when status is not null then 'unknown'
    end as outcome,
    -- Where attempts are not numbered, each failure starts the next.
    coalesce(attempt::integer, 1 + count(*) filter (outcome = 'failed') over (
        partition by event_type, subscriber, coalesce(correlation_id, event_uuid), step
        order by occurred_at, key rows between unbounded preceding and 1 preceding
    )) as try
from sf_event_log
where role = 'RECEIVED' and (status is not null or attempt is not null or step is not null);

-- One row for each correlation id that logs steps.
create or replace temp table workflows as
with steps as (
    select
        *,
        coalesce(outcome, 'succeeded') in ('succeeded', 'completed') as is_done,
        seconds_between(
            lag(occurred_at) over (partition by correlation_id order by occurred_at), occurred_at
        ) > $stalled_after_minutes * 60 as follows_pause,
        count(*) filter (is_done) over (partition by correlation_id, subscriber, step) > 1
            as ran_twice
    from outcomes
    where step is not null and correlation_id is not null
)

select
    correlation_id,
    min(occurred_at) as started_at,
    coalesce(arg_max(step, (occurred_at, step)) filter (is_done), '(none)') as checkpoint,
    case
        when bool_or(if(
            len($final_steps::varchar[]) > 0,
            is_done and list_contains($final_steps::varchar[], step),
            outcome = 'completed'
        )) then 'completed'
        when bool_or(outcome = 'dead') then 'dead letter'
        when seconds_between(max(occurred_at), getvariable('log_ended_at'))
            > $stalled_after_minutes * 60 then 'stalled'
        else 'running'
    end as state,
    bool_or(outcome = 'resumed' or follows_pause) is true as is_resumed,
    list(distinct step) filter (ran_twice) as repeated_steps,
    count(distinct step) filter (outcome = 'completed') > 1 as ends_twice
from steps
group by correlation_id;
