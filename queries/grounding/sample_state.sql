-- One row, about the newest draw.
-- Needs: draw_progress
select
    coalesce(max(draw), 0) as draw,
    max(seed) as seed,
    coalesce(arg_max(drawn, draw), 0) as drawn,
    coalesce(arg_max(unlabelled, draw), 0) as unlabelled
from draws
inner join draw_progress using (draw);
