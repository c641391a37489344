select
    count(case when {is_own} then 1 end) as own_rows,
    count(*) as all_rows,
    min(case when {is_own} and {cursor} > '2000-01-01T00:00:00.000Z' then {cursor} end) as oldest
from {table}
