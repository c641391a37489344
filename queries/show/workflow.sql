-- One row for each thing that the logs record under a correlation id.
select
    occurred_at as happened_at,
    lower(role) as kind,
    concat_ws(' ', event_type, 'by ' || subscriber, 'step ' || step, 'attempt ' || attempt::integer)
        as name,
    status,
    event_uuid as id
from sf_event_log
where correlation_id = $correlation_id

union all

select occurred_at, 'fallback', lower(tier), if(is_success, 'Succeeded', 'Failed'), session_id
from sf_fallback_log
where correlation_id = $correlation_id

order by happened_at, kind, name;
