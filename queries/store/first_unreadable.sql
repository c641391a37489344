-- The first row whose value cannot be converted.
select
    place + 1 as row,
    left({header}::varchar, 60) as value,
    is_too_long({header}::varchar) as is_too_long,
    is_clock_time(trim({header}::varchar)) and getvariable('timezone') is null as lacks_zone
from source
where try(coalesce({cleaned}::varchar, '')) is null
order by place
limit 1;
