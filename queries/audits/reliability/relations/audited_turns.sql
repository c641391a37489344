-- The user turns of conversations in the window.
-- Needs: turn_history
create or replace temp view audited_turns as
from turn_history where in_window(conversation_started_at);
