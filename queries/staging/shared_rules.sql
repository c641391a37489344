-- Rules that run in DuckDB and, for a lean sync, in Data 360, so they use only SQL on which
-- the two agree. They match patterns instead of parsing, so that one rule reads JSON, JSON
-- inside a string and Python literals.

-- The entities that Salesforce's REST layer writes, decoded exactly once.
create or replace temp macro unescaped(value) as
    replace(replace(replace(replace(replace(replace(replace(
        value, '&quot;', '"'), '&#39;', ''''), '&#x27;', ''''), '&#92;', '\'), '&lt;', '<'), '&gt;', '>'), '&amp;', '&');

-- JSON and Python literals open with a quote. An entity in its place, or in place
-- of every quote, means that the value was escaped on its way here.
create or replace temp macro decoded_payload(value) as
    case
        when value in ('', 'NOT_SET', 'null', 'NULL') then null
        when value ~ '^[\s\[{]*&(quot|#39|#x27);' then unescaped(value)
        when position('"' in value) > 0 or position('''' in value) > 0 then value
        when position('&quot;' in value) > 0 or position('&#39;' in value) > 0 then unescaped(value)
        else value
    end;

create or replace temp macro is_error_text(error) as
    case
        when error is null or error = 'None' or error ~ '^\s*(None|NOT_SET)?\s*$' then false
        when error ~ '["'']message["'']\s*:\s*["'']None["'']'
            then not error ~ '["'']source["'']\s*:\s*["'']mgr\.step\.error["'']'
        else true
    end;

-- A status of the step's own outranks one that is quoted inside its data.
create or replace temp macro is_error_payload(output) as
    case
        when output is null then false
        -- Each pattern holds one of these words, which are far quicker to look for.
        when position('status' in output) + position('historyEntryType' in output) = 0 then false
        when output ~ '(__action_execution_status__|mgr\.tool\.status|historyEntryType)["'']\s*:'
            then output ~ '(__action_execution_status__|mgr\.tool\.status|historyEntryType)["'']\s*:\s*["''](?i:(ACTION_)?(error|fail|exception|time))'
        when output ~ '(__action_execution_status__|mgr\.tool\.status|historyEntryType)\\+["'']\s*:'
            then output ~ '(__action_execution_status__|mgr\.tool\.status|historyEntryType)\\+["'']\s*:\s*\\+["''](?i:(ACTION_)?(error|fail|exception|time))'
        else output ~ '["'']errors["'']\s*:\s*\[\s*\{[^\]]*["'']statusCode["'']'
    end;

create or replace temp macro calls_escalation_tool(output) as
    case
        when position('escalate_to_human' in output) > 0
            then output ~ '(["'']name|tool_names|selected_target)\\*["'']\s*:[\w\s"''\[(\\,]*escalate_to_human'
        else false
    end;

-- The first tool that a model's reply invokes, in Agent Script's dialects.
create or replace temp macro called_tool(output) as
    case
        when position('tool_' in output) = 0 then null
        when output ~ 'tool_names\\*"\s*:[\s"\[(\\]*["'']\w' then regexp_replace(
            left(split_part(output, 'tool_names', 2), 100), '(?s)^\W*([\w.-]*).*', '\1'
        )
        when output ~ 'tool_invocations?\\*"\s*:[\s\[]*\{' then regexp_replace(
            left(split_part(split_part(output, 'tool_invocation', 2), '"name', 2), 100),
            '(?s)^\W*([\w.-]*).*',
            '\1'
        )
    end;

create or replace temp macro task_resolution(output) as
    case
        when output ~ '(?s)TaskResolution.{0,40}\bUNRESOLVED' then 'UNRESOLVED'
        when output ~ '(?s)TaskResolution.{0,40}\bPARTIALLY_RESOLVED' then 'PARTIALLY_RESOLVED'
        when output ~ '(?s)TaskResolution.{0,40}\bFULLY_RESOLVED' then 'FULLY_RESOLVED'
    end;

create or replace temp macro adherence(output) as
    case
        when output ~ '(?s)InstructionAdherence.{0,20}\bLOW' then 'LOW'
        when output ~ '(?s)InstructionAdherence.{0,20}\bUNCERTAIN' then 'UNCERTAIN'
        when output ~ '(?s)InstructionAdherence.{0,20}\bHIGH' then 'HIGH'
    end;

-- An action's result holds no value, or its only lists are empty. Keys of the envelope are made to
-- end with an underscore, as the status's key does, so that their values do not count.
create or replace temp macro is_empty_result(output) as
    case
        when output is null or position('mgr.tool.status' in output) > 0 then null
        when length(output) > 600 or not output ~ '^\s*[\[{]' then false
        when output ~ 'knowledgeSummary["'']\s*:\s*(""|''''|null|None)' then true
        when output ~ '\[\s*[^\]\s]|knowledgeSummary' then false
        when replace(replace(output, 'errors', '_'), 'warnings', '_') ~ '[^_]["'']\s*:\s*"?\[\s*\]'
            then true
        else not replace(replace(output, 'actionName', '_'), 'historyEntryType', '_')
            ~ '[^_]["'']\s*:\s*(["''][^"'']|[-0-9]|[Tt]rue)'
    end;
