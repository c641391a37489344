-- One row for each skewed parent.
-- Needs: heavy_parents
create or replace temp table skewed as
select *, md5_number_lower(left(parent_id, 15)) as parent_hash
from heavy_parents
where children > $most_children;

set variable skewed_hashes = (select coalesce(list(distinct parent_hash), []) from skewed);
