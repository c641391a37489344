-- One row for each drawn response that people have judged. Those picked by hand
-- are left out, since what catches the eye is no guide to the rest.
select detector_risk, label = 'ungrounded' as is_wrong
from judged_responses
where
    kind = 'factual'
    and label in ('grounded', 'source_wrong', 'ungrounded')
    and response_key in (select response_key from draw_frames where is_drawn)
order by response_key;
