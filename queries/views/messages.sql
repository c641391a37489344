-- One row for each message.
create temp view messages as
select
    id as message_id,
    interaction_id as turn_id,
    session_id,
    case type when 'INPUT' then 'user' when 'OUTPUT' then 'agent' else type end as sender,
    sent_at,
    content
from sf_messages
anti join second_copies using (key);
