-- Each response has a lottery number that never changes, and a cell gives up its
-- lowest. So drawing again can never be a way to fish for a kinder sample.
delete from draw_frames where draw >= $draw;
delete from draws where draw >= $draw;

insert into draws values ($draw, $seed, now());

insert into draw_frames
with quotas as (
    select unnest(
        $quotas::struct(agent varchar, band integer, labels integer, level double)[],
        max_depth := 2
    )
)

select
    $draw,
    response_key,
    greatest(probability, level),
    not is_drawn and row_number() over (
        partition by agent, band, is_drawn order by md5($seed::varchar || response_key::varchar)
    ) <= labels
from frame
inner join quotas using (agent, band)
where labels > 0;
