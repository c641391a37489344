-- One row for each response of the newest draw that is still to be labelled, by
-- this reviewer or else by anyone. The order says nothing of the risk.
select
    response_key::varchar as response_key,
    session_key::varchar as session_key,
    response_id,
    agent,
    risk,
    grounded
from judged_responses
where
    not is_purged
    and response_key in (
        select response_key from draw_frames
        where is_drawn and draw = (select max(draw) from draws)
    )
    and response_key not in (
        select response_key from labels where reviewer = coalesce($reviewer, reviewer)
    )
order by md5(response_id);
