-- One row.
-- Needs: hourly_calls
select coalesce(sum(calls), 0)::bigint as calls, coalesce(sum(audited), 0)::bigint as audited
from hourly_calls;
