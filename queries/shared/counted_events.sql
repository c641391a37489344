-- One row for each row of the event log whose time can be true.
create or replace temp view counted_events as from sf_event_log where not is_future(occurred_at);

set variable log_started_at = (select min(occurred_at) from counted_events);
set variable log_ended_at = (select max(occurred_at) from counted_events);
