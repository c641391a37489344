-- One row for each receipt that says how it went.
-- Needs: counted_events
create or replace temp table outcomes as
select
    *,
    case
        when status ~ '(?i)^dead' then 'dead'
        when status ~ '(?i)^(fail|error|retry|time|exception|reject)' then 'failed'
        when status ~ '(?i)^complete' then 'completed'
        when status ~ '(?i)^(succe|ok$|done$|processed$)' then 'succeeded'
        when status ~ '(?i)^resume' then 'resumed'
        when status ~ '(?i)^(skip|duplicate|start|receive|processing)' then 'neutral'
        when status is not null then 'unknown'
    end as outcome,
    -- Where attempts are not numbered, each failure starts the next.
    coalesce(attempt::integer, 1 + count(*) filter (outcome = 'failed') over (
        partition by event_type, subscriber, coalesce(correlation_id, event_uuid), step
        order by occurred_at, key rows between unbounded preceding and 1 preceding
    )) as try
from counted_events
where role = 'RECEIVED' and (status is not null or attempt is not null or step is not null);
