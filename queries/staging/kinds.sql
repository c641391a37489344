-- One macro for each kind of column. Placeholders such as NOT_SET end here.

-- The limit on a field. Past it, `too_long` fails a cast on purpose.
create or replace temp macro is_too_long(value) as strlen(value) > 16777216;

create or replace temp macro too_long(value) as ('too long: ' || strlen(value))::integer::varchar;

create or replace temp macro as_name(value) as
    case
        when value in ('', 'NOT_SET', 'null', 'NULL') then null
        when is_too_long(value) then too_long(value)
        when starts_with(value, ' ') or ends_with(value, ' ')
            then case when trim(value) not in ('', 'NOT_SET', 'null', 'NULL') then trim(value) end
        else value
    end;

create or replace temp macro as_code(value) as upper(as_name(value));

-- The last three characters of a long id record the case of the first fifteen.
create or replace temp macro case_digit(five) as
    substr(
        'ABCDEFGHIJKLMNOPQRSTUVWXYZ012345',
        1 + (five[1] between 'A' and 'Z')::int
        + 2 * (five[2] between 'A' and 'Z')::int
        + 4 * (five[3] between 'A' and 'Z')::int
        + 8 * (five[4] between 'A' and 'Z')::int
        + 16 * (five[5] between 'A' and 'Z')::int,
        1
    );

create or replace temp macro long_id(id) as
    id || case_digit(id[1:5]) || case_digit(id[6:10]) || case_digit(id[11:15]);

create or replace temp macro as_record_id(value) as
    case when value ~ '^ *\w{15} *$' then long_id(trim(value)) else as_name(value) end;

create or replace temp macro as_org_id(value) as
    case when starts_with(value, '00D') then left(value, 15) end;

-- The Trust Layer and event logs store some values with quotes around them.
create or replace temp macro as_quoted(value) as
    case
        when not contains(value, 'no_session') and not contains(value, 'UNSET_VALUE')
            then as_name(trim(value.replace('&quot;', '"'), '"'))
    end;

create or replace temp macro as_number(value) as
    -- NaN and Infinity are no counts, so they are made to fail the cast.
    regexp_replace(as_name(value), '(?i)nan|inf', '?')::double;

create or replace temp macro as_flag(value) as as_name(value)::boolean;

-- Salesforce writes 1970 for a time that it does not know.
create or replace temp macro as_instant(instant) as
    case when instant >= timestamptz '1971-01-01 00:00:00Z' then instant end;

create or replace temp macro as_clock_time(clock) as
    as_instant(timezone(coalesce(getvariable('timezone'), 'UTC'), clock::timestamp));

create or replace temp macro is_clock_time(value) as
    value ~ '^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?$';

-- The first branch is the usual form, read without the calendar library. The
-- last one fails the cast on purpose: a time without a zone is never guessed.
create or replace temp macro as_time(value) as
    case
        when value like '20__-__-__T%Z' then make_timestamptz(epoch_us(value::timestamp))
        when as_name(value) is null then null
        when trim(value) ~ '^\d{4}-\d\d-\d\d[T ]\d\d:[\d:.]+ ?(Z|UTC|GMT|[+-]\d\d(:?\d\d)?)$'
            then as_instant(regexp_replace(trim(value), ' ([+Z-])', '\1')::timestamptz)
        when is_clock_time(trim(value)) and getvariable('timezone') is not null
            then as_clock_time(trim(value))
        when value ~ '^1\d{12}$' then make_timestamptz(value::bigint * 1000)
        else ('unreadable ' || value)::timestamptz
    end;

create or replace temp macro as_text(value) as
    case
        when value in ('', 'NOT_SET') then null
        when is_too_long(value) then too_long(value)
        when getvariable('is_escaped') then unescaped(value)
        else value
    end;

-- Text that a program wrote, where `null` is never a word that someone typed.
create or replace temp macro without_null(value) as
    case when value not in ('null', 'NULL') then value end;

create or replace temp macro as_payload(value) as
    case when is_too_long(value) then too_long(value) else decoded_payload(value) end;

-- Agent Builder sets these variables when it starts a preview.
create or replace temp macro as_preview_mark(value) as
    value ~ '__(supports_result_display|show_tool_results_invoked|resolved_locale|locale_instruction)__';

create or replace temp macro as_trace_attribute(value) as
    nullif(regexp_extract(
        replace(split_part(value, 'internalTraceId', 2), '&quot;', '"'),
        '^\\*["'']\s*:\s*\\*["'']([\w-]+)',
        1
    ), '');

-- A score or a flag. Other tags are phrases that a model wrote about what customers said.
create or replace temp macro as_tag_value(value) as
    case when value ~ '(?i)^\s*(\d(\.\d+)?|true|false|unsure)\s*$' then upper(trim(value)) end;

-- Topic and action names carry ids that are new with each agent version.
create or replace temp macro topic_name(api_name) as
    regexp_replace(api_name, '_(16j[a-zA-Z0-9]{12,15}|PlannerPreview-[\w-]*)$', '');

create or replace temp macro action_name(api_name) as
    regexp_replace(
        api_name,
        '^[^.]*_(?:16j\w+|PlannerPreview-[^.]*)\.(.*?)(?:_\d\d[a-zA-Z0-9]{13,16})?$|^(.*)_179[a-zA-Z0-9]{12,15}$',
        '\1\2'
    );
