-- Every user turn of the agents and traffic that are audited.
create or replace temp view turn_history as
from judged_turns where has_window() and is_wanted(agent, is_test);
