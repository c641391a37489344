-- One row for each production session of any agent. Tests run when someone runs them, so a pause
-- between two runs is no silence.
select agent, started_at
from conversation_facts
where
    has_window()
    and not is_test
    and started_at is not null
    and not is_impossible_trace_time(started_at);
