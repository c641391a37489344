-- One row for each hour.
select ended_at, executions from hourly_use order by ended_at;
