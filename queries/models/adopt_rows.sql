-- A row's session key names its conversation, so a delegated session's rows take its parent's.
update {table} as own
set session_key = conversation_key
from sub_sessions
where own.session_key = sub_sessions.session_key;
