-- The conversations in the audit's scope.
-- Needs: history
create or replace temp view audited as
from history where is_audited(agent) and in_window(started_at);
