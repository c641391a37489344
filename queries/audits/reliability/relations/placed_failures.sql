-- One row for each failed turn, with the incident that it is part of.
-- Needs: failed_turns, incident_spans
create or replace temp table placed_failures as
select
    failed_turns.*,
    case when asked_at <= spans.last_failed_at then spans.started_at end as incident_started_at
from failed_turns
asof left join incident_spans as spans
    on failed_turns.agent = spans.agent and failed_turns.asked_at >= spans.started_at;
