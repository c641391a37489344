-- One row for each message.
-- Needs: counted_messages
create temp view messages as
select
    id as message_id,
    interaction_id as turn_id,
    session_id,
    case type when 'INPUT' then 'user' when 'OUTPUT' then 'agent' else type end as sender,
    sent_at,
    content
from counted_messages;
