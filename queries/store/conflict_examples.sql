-- The first few, with the two rows of each.
select
    conflicts.id,
    names[1] as name,
    earlier_origin,
    later_origin,
    any_value(earlier) as earlier,
    max(later) as later
from (from conflicts where earlier_origin > -2 or not $is_between_files order by id limit 3) as conflicts
inner join versions as earlier on conflicts.key = earlier.key and earlier_origin = earlier.origin
inner join versions as later on conflicts.key = later.key and later_origin = later.origin
group by all
order by all;
