-- Each step with the facts that its text holds. Models read only the facts.
create or replace temp view staged as
with classified as (
    select
        * replace (
            case type
                when 'FUNCTIONSTEP' then 'ACTION_STEP'
                when 'LLMEXECUTIONSTEP' then 'LLM_STEP'
                else type
            end as type
        )
    from typed
),

judged as (
    select
        *,
        is_error_text(error) as has_error_text,
        -- A model's output may quote an earlier failure without being one.
        case when type = 'LLM_STEP' then false else is_error_payload(output) end
            as has_error_payload
    from classified
)

select
    * exclude (
        interaction_id, text_share, sent_resolution, sent_adherence, sent_escalation, sent_tool,
        sent_empty
    ),
    -- The chance that a session had of coming with its text, or 0 if it did not.
    coalesce(text_share, 1) as text_share,
    to_key(interaction_id) as interaction_key,
    case when type = 'ACTION_STEP' then action_name(api_name) else api_name end as name,
    case
        when has_error_text and has_error_payload then failure_reason(error || ' ' || output)
        when has_error_text then failure_reason(error)
        when has_error_payload then failure_reason(output)
    end as failure_reason,
    case when type = 'ACTION_STEP' then md5_number_lower(action_arguments(input)) end
        as arguments_hash,
    case
        when type = 'TRUST_GUARDRAILS_STEP' then coalesce(sent_resolution, task_resolution(output))
    end as task_resolution,
    case when type = 'TRUST_GUARDRAILS_STEP' then coalesce(sent_adherence, adherence(output)) end
        as adherence,
    case when type = 'ACTION_STEP' then record_hashes(concat(input, ' ', output)) end
        as record_hashes,
    case when type = 'ACTION_STEP' then records_returned(output) end as records_returned,
    case when type = 'ACTION_STEP' then coalesce(sent_empty, is_empty_result(output)) end
        as is_empty_result,
    case when type = 'LLM_STEP' then coalesce(sent_tool, called_tool(output)) end
        as called_tool,
    case
        when type = 'ESCALATION' or api_name = 'escalate_to_human' then true
        when type = 'ACTION_STEP' then coalesce(action_name(api_name) = 'escalate_to_human', false)
        else coalesce(sent_escalation, calls_escalation_tool(output))
    end as is_escalation_attempt
from judged;
