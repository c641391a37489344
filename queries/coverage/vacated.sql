-- One row for each stretch between two remaining rows that loses a row, with that row's time.
-- A null end is open.
with remaining as materialized (
    select {time} as happened_at from {table} anti join leaving using (key)
)

select earlier.happened_at, later.happened_at, min(leaving.happened_at), max(leaving.happened_at)
from leaving
asof left join remaining as earlier on leaving.happened_at >= earlier.happened_at
asof left join remaining as later on leaving.happened_at <= later.happened_at
where leaving.happened_at is not null
group by earlier.happened_at, later.happened_at;
