-- One row for each response of the newest draw, with this reviewer's own answer if there is one.
-- The order says nothing of the risk.
select
    response_key::varchar as response_key,
    session_key::varchar as session_key,
    response_id,
    agent,
    risk,
    grounded,
    judged_responses.label is not null as is_labelled,
    own.label,
    own.note
from judged_responses
left join (from current_labels where reviewer = lower($reviewer::varchar)) as own using (response_key)
where
    not is_purged
    and response_key in (
        select response_key from draw_frames
        where is_drawn and draw = (select max(draw) from draws)
    )
order by md5(response_id);
