-- One row for each event type and subscriber that should get it.
-- Needs: receipts
create or replace temp table expected as
with named as (
    select unnest($named::struct(event_type varchar, subscriber varchar)[], max_depth := 2)
)

select *, '-infinity'::timestamptz as expected_since, true as is_named from named
union all
select event_type, subscriber, min(occurred_at), false
from receipts
where event_type not in (select unnest($named_types::varchar[]))
group by event_type, subscriber;
