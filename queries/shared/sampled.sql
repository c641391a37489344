-- One row for each response that a finished draw could have taken.
-- Needs: draw_progress
create or replace temp view sampled as
select
    response_key,
    max(probability) as probability,
    bool_or(is_drawn) as is_drawn,
    count(*) as rounds
from draw_frames
where draw in (select draw from draw_progress where unlabelled = 0)
group by response_key;
