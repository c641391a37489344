-- One row for each breaker.
-- Needs: breaker_states, window_trips
select
    service,
    count(opened_at) as trips,
    median(open_seconds) as median_open_seconds,
    count(*) filter (is_flapping) as flaps,
    coalesce(sum(calls_while_open), 0)::bigint as calls_while_open,
    max(opened_at) as last_at,
    first_few(flatten(list(example_sessions order by opened_at))) as example_sessions
from (select distinct service from breaker_states)
left join window_trips using (service)
group by service
order by trips desc, service;
