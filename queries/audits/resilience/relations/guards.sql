-- A breaker guards the action or the agent that it is named after, or else every model call.
set variable llm_services = $llm_services::varchar[];

create or replace temp macro guards(service, agent, step_type, step) as
    if(step_type = 'ACTION_STEP', service = step, step_type = 'LLM_STEP' and (
        service = agent
        or service ~ '(?i)(^|[^a-z])(llm|model|einstein|agentforce|gpt)'
        or list_contains(getvariable('llm_services'), service)
    ));
