-- A draw counts once every response in it has a label.
create or replace temp view draw_progress as
select
    draw,
    count(*) as drawn,
    count(*) filter (response_key not in (select response_key from labels)) as unlabelled
from draw_frames
semi join scored_responses using (response_key)
anti join second_copies on response_key = key
where is_drawn
group by draw;

-- One row for each response that a finished draw could have taken.
create or replace temp view sampled as
select
    response_key,
    max(probability) as probability,
    bool_or(is_drawn) as is_drawn,
    count(*) as rounds
from draw_frames
where draw in (select draw from draw_progress where unlabelled = 0)
group by response_key;

create or replace temp macro risk_band(risk, edges) as
    (risk >= edges[1])::int + (risk >= edges[2])::int + (risk >= edges[3])::int;

-- One row, about the newest draw.
select
    coalesce(max(draw), 0) as draw,
    max(seed) as seed,
    coalesce(arg_max(drawn, draw), 0) as drawn,
    coalesce(arg_max(unlabelled, draw), 0) as unlabelled
from draws
inner join draw_progress using (draw);
