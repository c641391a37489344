-- One row, about the conversations that lose text.
select count(*) as sessions, min(started_at) as first_at, max(started_at) as last_at
from conversation_facts
where session_key in (select session_key from links semi join doomed using (source, key));
