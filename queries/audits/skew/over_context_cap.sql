-- One row for each of the largest parents that are not skewed, but too large to return whole.
-- Needs: heavy_parents
select object, field, parent_id, children
from heavy_parents
where children > $context_cap and children <= $most_children
order by children desc, object, field, parent_id
limit 500;
