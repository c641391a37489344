-- One row for each conversation in the store, judged.
create or replace temp table history as
select
    session_key,
    agent,
    started_at,
    version,
    topic,
    channel,
    outcome,
    reason_code,
    is_success,
    is_empty,
    is_test,
    task_resolution = 'UNRESOLVED' as is_unresolved,
    has_wording,
    is_left_refused,
    repeats >= 2 as is_looping,
    -- It looks fine, but a turn that answers nothing suggests a missing message, and a turn
    -- whose steps were not recorded may hide an error.
    has_unrecorded_turn and is_success is true as is_unrecorded,
    is_unrecorded or has_unasked_turn and outcome in ('completed', 'handoff', 'unengaged')
        as is_doubtful,
    transferred_at is not null as is_transferred,
    -- Ids are most of the bytes, and only what went wrong needs examples.
    case when outcome not in ('completed', 'unengaged', 'test') then session_id end as session_id
from judged_conversations
where has_window();
