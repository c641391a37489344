-- One row for each time that a subscriber logged an event.
-- Needs: counted_events
create or replace temp view receipts as from counted_events where role = 'RECEIVED';
