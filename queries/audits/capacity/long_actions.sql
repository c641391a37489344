-- One row for each invocable action that ran past five seconds, which the org allows only a few at
-- once.
select
    entry_point,
    count(*) as runs,
    count(*) filter (is_long_running) as long_runs,
    max(run_ms) / 1000 as longest_seconds,
    max(occurred_at) filter (is_long_running) as last_at
from sf_apex_executions
where in_window(occurred_at) and quiddity = 'I'
group by entry_point
having long_runs > 0
order by long_runs desc, entry_point;
