-- How many times could be either of two instants. Clocks go back only near midnight.
select count(*) as times
from (select unnest([{times}]) as value from read_parquet($path))
where case when not has_zone(value) and hour(try_cast(value as timestamp)) in (23, 0, 1, 2, 3) then
    timezone(
        $zone, timezone($zone, try_cast(value as timestamp)) - interval 1 hour
    ) = try_cast(value as timestamp)
end;
