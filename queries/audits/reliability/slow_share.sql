-- One row: the share of an agent's turns that may turn out slow, if any still waits for its reply.
-- Needs: audited_turns
select if(bool_or(is_pending), avg((lacks_reply or wait_seconds > $target)::int), 0) as share
from audited_turns
where agent = $agent;
