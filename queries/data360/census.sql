select
    count(case when {is_own} then 1 end) as own_rows,
    count(*) as all_rows,
    max(case when {is_own} then {cursor} end) as newest
from {table}
