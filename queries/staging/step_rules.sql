-- A fixed vocabulary, so that a report can say why without quoting anyone.
create or replace temp macro failure_reason(detail) as
    case
        when detail ~ '(?i)cpu time' then 'Apex CPU time limit'
        when detail ~ '(?i)heap size' then 'Apex heap limit'
        when detail ~ '(?i)too many soql' then 'SOQL query limit'
        when detail ~ '(?i)too many query rows' then 'Query row limit'
        when detail ~ '(?i)too many dml' then 'DML limit'
        when detail ~ '(?i)unable.to.lock.row' then 'Row lock'
        when detail ~ '(?i)non-selective query' then 'Non-selective query'
        when detail ~ '(?i)LimitException|too many (callouts|future|queueable|sosl|email)'
            then 'Other governor limit'
        when detail ~ '(?i)custom.validation' then 'Validation rule'
        when detail ~ '(?i)malformed|invalid json|not valid json|json ?(decode|parse|exception)|(unable to|failed to|could not) (parse|deseriali)|schema validation|validation (failed|error)|missing required (field|propert)'
            then 'Malformed response'
        when detail ~ '(?i)(http|status|code|returned|error)\W{0,6}429\b|rate.?limit|too many requests'
            then 'HTTP 429'
        when detail ~ '(?i)(http|status|code|returned|error)\W{0,6}503\b|service.unavailable'
            then 'HTTP 503'
        when detail ~ '(?i)(http|status|code|returned|error)\W{0,6}50[0-4]\b|bad gateway|internal server error'
            then 'HTTP 5xx'
        when detail ~ '(?i)timed.out|deadline.exceeded|time.?out($|[\s.,:;)]|exception|error|["'']\s*[,}])'
            then 'Call timed out'
        when detail ~ '(?i)unavailable|overloaded|connection (refused|reset)' then 'Unreachable'
        when detail ~ '(?i)insufficient.(access|privileges)|permission|unauthori[sz]ed|forbidden'
            then 'Access denied'
        when detail ~ '(?i)NullPointerException|null object' then 'Null pointer'
        else 'Unclassified error'
    end;

-- A message that the platform sends in the agent's place, with no step to show why.
-- The last two failures are its reply to two ungrounded drafts, and a script's default error.
create or replace temp macro platform_notice(type, content) as
    case
        when type is distinct from 'OUTPUT' then null
        when starts_with(content, 'User requested escalation to human') then 'escalation'
        when starts_with(content, 'Error behavior threshold exceeded')
            or starts_with(content, 'I apologize, but I encountered an unexpected error')
            or starts_with(content, 'Sorry, it looks like something has gone wrong')
            then 'failure'
    end;

create or replace temp macro normal_arguments(input) as
    json_normalize(coalesce(input -> '$.actionInput', input))::varchar;

-- An action's arguments without key order, spacing or the runtime's own keys.
-- Null where the dialect records names but no values.
create or replace temp macro action_arguments(input) as
    case
        when contains(input, 'mgr.tool.argument_keys') then null
        else regexp_replace(
            coalesce(
                normal_arguments(try_cast(input as json)),
                normal_arguments(try_cast(replace(input, '''', '"') as json)),
                input
            ),
            '"__\w+":("[^"]*"|[^,}]*),?',
            '',
            'g'
        ).replace(',}', '}')
    end;

-- Hashed, since what looks like an id may be something that a customer typed.
create or replace temp macro record_hashes(payload) as
    [
        md5_number_lower(id)
        for id in list_distinct(
            regexp_extract_all(payload, '\b([a-zA-Z0-9]{15})(?:[A-Z0-5]{3})?\b', 1)
        )
    ];

-- The longest list in an output, or its number of Id keys where the list is inside a string.
create or replace temp macro records_returned(output) as
    case
        when output is null or contains(output, 'mgr.tool.status') then null
        when not contains(output, '[') then 0
        else greatest(
            list_max(json_array_length(try_cast(output as json), '$.**')),
            len(regexp_extract_all(output, '["''](?:Id|id)\\*["'']\s*:'))
        )
    end::integer;
