-- One row for each time that a breaker left Closed, with the calls that were made while it was
-- Open.
from window_trips order by opened_at, service;
