-- One row for each failed conversation, in the order that they spent the budget.
-- Needs: history
select agent, started_at, session_id
from history
where not is_success and is_audited(agent)
order by agent, started_at, session_id;
