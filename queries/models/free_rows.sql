update {table}
set session_key = to_key(session_id)
where session_key in (from displaced) and session_key <> to_key(session_id);
