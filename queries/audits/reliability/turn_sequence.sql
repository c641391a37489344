-- One row for each user turn that is known to have failed or not, in time order.
select agent, asked_at, is_failed, hash(session_key) as conversation
from turn_history
where status not in ('incomplete', 'pending')
-- One number sorts fastest. Turns that still tie differ in nothing that moves an incident.
order by epoch_us(asked_at) * 2 + is_failed::int;
