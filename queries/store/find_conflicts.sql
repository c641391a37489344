-- Whether two values can be the same one, saved in different ways. Null if either is missing.

-- A spreadsheet drops the fraction of a second, or the seconds too.
create or replace temp macro same_time(one, other) as
    abs(seconds_between(one, other))
    < if(epoch_us(one) % 60000000 = 0 or epoch_us(other) % 60000000 = 0, 60, 1);

-- An export may have a record's creation in place of its start. No time zone is this near another.
create or replace temp macro same_start(one, other) as abs(seconds_between(one, other)) < 600;

-- An end moves while the work goes on, but not by half a day.
create or replace temp macro same_end(one, other) as abs(seconds_between(one, other)) < 43200;

create or replace temp macro same_number(one, other) as abs(one - other) <= 0.005;

create or replace temp macro same_name(one, other) as
    lower(one::varchar) = lower(other::varchar)
    or starts_with(one::varchar, 'purged-') or starts_with(other::varchar, 'purged-');

create or replace temp macro squeezed(text) as
    lower(regexp_replace(nfc_normalize(unescaped(text)), '[\s\pZ"]', '', 'g'));

-- Exports cut long text short, at 255 characters or more.
create or replace temp macro same_text(one, other) as
    case
        when one = other or try_cast(one as double) = try_cast(other as double) then true
        when least(len(one), len(other)) < 250 then squeezed(one) = squeezed(other)
        else starts_with(squeezed(one), squeezed(other)) or starts_with(squeezed(other), squeezed(one))
    end;

-- A step may be delivered again with another result. Only a wrong encoding is a contradiction: it
-- leaves these marks, and changes nothing that is ASCII.
create or replace temp macro same_payload(one, other) as
    case
        when (one ~ '[ÃÂâ\x{{FFFD}}]') = (other ~ '[ÃÂâ\x{{FFFD}}]') then true
        else regexp_replace(one, '[^ -~]', '', 'g') <> regexp_replace(other, '[^ -~]', '', 'g')
    end;

-- One row for each key and pair of origins that contradict each other. Where a file has several
-- versions of a row, the values that would be kept of them count.
create or replace temp table conflicts as
with suspects as materialized (
    select key, origin, max(id) as id, {columns}
    from versions
    where
        id is not null
        and key in (select key from versions group by key having {differences})
        -- A trace file gives a session its own idea of the start and the channel.
        and key not in (
            select session_key from sf_interactions where $is_sessions and is_from_trace_file
        )
    group by key, origin
)

select
    key,
    later.id,
    earlier.origin as earlier_origin,
    later.origin as later_origin,
    list_filter([{contradictions}], lambda name: name is not null) as names
from suspects as earlier
inner join suspects as later using (key)
where earlier.origin < later.origin and len(names) > 0;

select
    count(distinct key) as rows,
    bool_or(earlier_origin > -2) as is_between_files,
    bool_or(not list_has_all($times::varchar[], names)) as is_beyond_times
from conflicts;
