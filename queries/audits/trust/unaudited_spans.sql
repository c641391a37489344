-- Model calls that succeeded, with whether each has an audit record. The trail is refreshed hourly,
-- so the last two hours are left out. A step with no id takes one of its session's spare records.
create or replace temp table model_calls as
with calls as (
    select
        key,
        session_key,
        started_at,
        coalesce(gateway_request_id, generation_id) is null as lacks_id,
        coalesce(
            gateway_request_id in (select id from sf_gateway_requests)
            or generation_id in (select id from sf_generations),
            false
        ) as is_linked
    from audited_steps
    where type = 'LLM_STEP' and failure_reason is null and started_at < getvariable('pending_since')
),

records as (
    select session_key, count(*) as records from sf_gateway_requests group by session_key
)

select
    started_at,
    is_linked or lacks_id and (
        row_number() over (partition by session_key, lacks_id order by started_at, key)
        <= coalesce(records, 0) - count(*) filter (is_linked) over (partition by session_key)
    ) as is_audited
from calls
left join records using (session_key);

-- One row for each run of hours in which ten or more calls were made and none has a record.
with hours as (
    select
        epoch(started_at)::bigint // 3600 as hour,
        min(started_at) as first_at,
        max(started_at) as last_at,
        count(*) as calls,
        bool_or(is_audited) as has_record
    from model_calls
    group by hour
),

runs as (
    select *, count(*) filter (has_record) over (order by hour) as run from hours
)

select min(first_at) as started_at, max(last_at) as ended_at, sum(calls)::bigint as calls
from runs
where not has_record
group by run
having sum(calls) >= 10
order by started_at;
