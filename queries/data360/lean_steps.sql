-- Each step, with its text only where its turn went wrong or its session is in the sample.
-- A turn can straddle a window's edge, so what is known of turns comes from a wider one.
with payloads as (
    select *, {decoded_output} as afaudit_output, {decoded_error} as afaudit_error
    from {steps}
    where {wide_steps}
),

turns as (
    select {turn_id} as id, {is_sampled} as is_sampled, {is_slow} as is_slow
    from {turns}
    where {wide_turns}
),

marked as (
    select
        *,
        {parent_id} in (select id from turns where is_sampled) as afaudit_is_sampled,
        {parent_id} in (
            select id from turns where is_sampled or is_slow
            union
            select {parent_id} from payloads where {is_error_text} or {is_error_payload}
        ) as afaudit_has_text
    from payloads
    where {condition}
)

select
    {columns},
    case when afaudit_is_sampled then {share} else 0 end as "AfauditTextShare",
    {task_resolution} as "AfauditResolution",
    {adherence} as "AfauditAdherence",
    {calls_escalation_tool} as "AfauditEscalation",
    {called_tool} as "AfauditTool",
    {is_empty_result} as "AfauditEmpty"
from marked
