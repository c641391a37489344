-- A draw counts once every response in it has a label.
-- Needs: counted_scores
create or replace temp view draw_progress as
select
    draw,
    count(*) as drawn,
    count(*) filter (response_key not in (select response_key from labels)) as unlabelled
from draw_frames
semi join counted_scores using (response_key)
where is_drawn
group by draw;
