-- One row for each parent that the chosen counts kept.
-- Needs: snapshots
create or replace temp table heavy_parents as
select object, field, parent_id, children::bigint as children, relative_cost, records, observed_at
from (select * exclude (records) from sf_parent_counts where parent_id is not null)
inner join (select object, field, observed_at, records from snapshots)
    using (object, field, observed_at);
