-- Each macro gives back unchanged what it cannot read.

create or replace temp macro has_zone(value) as
    value like '____-__-__T%Z' or value ~ '^\s*\d{4}-\d\d-\d\d[T ]\d\d:[\d:.]+ ?(Z|UTC|GMT|[+-][\d:]+)\s*$';

-- One kind of space, of date separator, of clock and of AM.
create or replace temp macro tidy_time(value) as
    upper(trim(regexp_replace(value, '[\s,\x{a0}\x{202f}]+', ' ', 'g')))
    .regexp_replace('^(\d+)[./-] ?(\d+)[./-] ?(\d+)\.?[ T](\d+)[:.]', '\1/\2/\3 \4:')
    .regexp_replace(' ?([AP])\.? ?M\.?$', ' \1M');

-- A year below 1000 means that a wrong form fitted.
create or replace temp macro iso_time(value, forms) as
    case when has_zone(value) then value else coalesce(
        nullif(regexp_extract(try_strptime(tidy_time(value), forms)::varchar, '^[12].*'), ''), value
    ) end;

create or replace temp macro from_point(value) as
    case
        when value ~ '^ *-?\d{1,3}([, ''’\x{a0}\x{202f}]\d{3})+(\.\d+)? *$'
            then regexp_replace(value, '[^\d.-]', '', 'g')
        else value
    end;

create or replace temp macro from_comma(value) as
    case
        when value ~ '^ *-?(\d+|[1-9]\d{0,2}([. ''’\x{a0}\x{202f}]\d{3})+)(,\d+)? *$'
            then regexp_replace(value, '[^\d,-]', '', 'g').replace(',', '.')
        else value
    end;

create or replace temp macro api_choice(value, choices) as
    coalesce(
        choices[
            list_position(
                [lower(one) for one in choices], lower(regexp_replace(value, '[ -]', '', 'g'))
            )
        ],
        value
    );
