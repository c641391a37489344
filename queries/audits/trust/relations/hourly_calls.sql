-- One row for each hour, with the model calls that succeeded and how many have an audit record. The
-- trail is refreshed hourly, so the last two hours are left out. A step with no id takes one of its
-- session's spare records.
-- Needs: audited_steps
create or replace temp table hourly_calls as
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
),

-- Only these need their calls put in order.
sharing as (
    select session_key, records
    from records
    semi join (from calls where lacks_id) using (session_key)
),

matched as (
    select started_at, is_linked as is_audited from calls anti join sharing using (session_key)
    union all
    select
        started_at,
        is_linked or lacks_id and (
            row_number() over (partition by session_key, lacks_id order by started_at, key)
            <= records - count(*) filter (is_linked) over (partition by session_key)
        )
    from calls
    inner join sharing using (session_key)
)

select
    epoch(started_at)::bigint // 3600 as hour,
    min(started_at) as first_at,
    max(started_at) as last_at,
    count(*) as calls,
    count(*) filter (is_audited) as audited
from matched
group by hour;
