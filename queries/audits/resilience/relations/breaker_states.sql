-- One row for each state that a breaker was in.
create or replace temp table breaker_states as
select
    service,
    replace(replace(replace(state, '_', ''), '-', ''), ' ', '') as phase,
    occurred_at as started_at,
    lead(occurred_at) over in_order as ended_at,
    count(*) filter (state = 'CLOSED') over in_order as trip
from sf_breaker_log
window in_order as (partition by service order by occurred_at, state = 'CLOSED', key);

-- Before this, no breaker's silence means anything.
set variable breakers_known_since = (select min(started_at) from breaker_states);
