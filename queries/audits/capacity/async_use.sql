-- One row for each hour.
-- Needs: hourly_use
select ended_at, executions from hourly_use order by ended_at;
