-- One row for each hour in which a table has rows.
-- Needs: whole_conversations
select
    floor_to_minutes({time}, 60) as hour_at,
    count(*) as rows,
    min({time}) as first_at,
    max({time}) as last_at
from {table}
where {time} between $first_at and $last_at
group by hour_at
order by hour_at;
