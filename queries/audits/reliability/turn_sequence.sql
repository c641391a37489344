-- One row for each user turn that is known to have failed or not, in time order.
select agent, asked_at, is_failed, hash(session_key) as conversation
from turn_history
where status not in ('incomplete', 'pending')
order by asked_at, interaction_key;
