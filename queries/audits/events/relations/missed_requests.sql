-- One row for each correlation id and subscriber that missed one of its events.
-- Needs: counted_events, deliveries
create or replace temp table missed_requests as
select distinct events.correlation_id, deliveries.subscriber
from deliveries
inner join counted_events as events using (event_uuid)
where is_gap and events.correlation_id is not null;
