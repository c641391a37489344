-- One row for each turn, and each of its messages, that is left out as a second copy.
create table second_copies (session_key uuid not null, key uuid not null);

update sf_interactions set is_from_trace_file = coalesce(starts_with(id, session_id || ':'), false);
