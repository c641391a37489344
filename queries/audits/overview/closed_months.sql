-- One row for each time that a month was closed.
select * exclude (indicators)
from (from final_months union all by name from reopened_months)
order by month desc, closed_at desc;
