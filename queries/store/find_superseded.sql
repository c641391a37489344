-- One row for each turn from a trace file whose session Data 360 also has, under other ids.
create or replace temp table superseded as
with from_files as materialized (
    select key, session_key from sf_interactions where is_from_trace_file
)

select key
from from_files
where session_key in (
    select session_key from sf_interactions
    where
        not is_from_trace_file
        and type = 'TURN'
        and session_key in (select session_key from from_files)
);

select count(*) as turns from superseded;
