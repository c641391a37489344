-- The first row whose value cannot be converted.
select
    source_row as row,
    left({header}::varchar, 60) as value,
    is_clock_time(trim({header}::varchar)) and getvariable('timezone') is null as lacks_zone
from source
where try(coalesce({cleaned}::varchar, '')) is null
order by source_row
limit 1;
