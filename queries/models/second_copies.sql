-- A trace file and Data 360 give a session's turns different ids. Either may be cut short, so
-- the one with more turns that have steps counts, and in a tie Data 360.
delete from second_copies where session_key in (select session_key from touched);

insert into second_copies
with in_files as (
    select session_key from sf_interactions
    where is_from_trace_file and session_key in (select session_key from touched)
),

turns as materialized (
    select key, session_key, is_from_trace_file
    from sf_interactions
    where type = 'TURN' and session_key in (from in_files)
),

worked as (
    select distinct interaction_key as key, true as has_steps
    from sf_steps
    where interaction_key in (select key from turns)
),

choices as (
    select
        session_key,
        count(has_steps) filter (is_from_trace_file) > count(has_steps) filter (not is_from_trace_file)
            as is_file_fuller
    from turns
    left join worked using (key)
    group by session_key
    having count(distinct is_from_trace_file) = 2
),

left_out as materialized (
    select session_key, key
    from turns
    inner join choices using (session_key)
    where is_from_trace_file <> is_file_fuller
)

from left_out
union all
select left_out.session_key, messages.key
from sf_messages as messages
inner join left_out on messages.interaction_key = left_out.key;
