-- One row for each time that a breaker left Closed, with the calls that were made while it was
-- Open.
-- Needs: window_trips
from window_trips order by opened_at, service;
