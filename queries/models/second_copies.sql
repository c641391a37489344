-- A trace file and Data 360 give a session's turns different ids. Either may be cut short, so
-- the one with more turns that have steps counts. In a tie that is Data 360, unless the file marks
-- a reply as a failure, which Data 360 cannot.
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
    select
        interaction_key as key,
        true as has_steps,
        bool_or(type = 'FAILURE_REPLY') as has_failure_reply
    from sf_steps
    where interaction_key in (select key from turns) and type is distinct from 'UNRECORDED'
    group by interaction_key
),

choices as (
    select
        session_key,
        count(has_steps) filter (is_from_trace_file) as in_file,
        count(has_steps) filter (not is_from_trace_file) as in_data_360,
        in_file > in_data_360 or (in_file = in_data_360 and bool_or(has_failure_reply) is true)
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
