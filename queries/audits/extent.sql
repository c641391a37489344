-- One row if the table has any, with the span of the times that can be true.
select
    '{source}' as source,
    count(*) as rows,
    min({time}) filter (not {is_impossible}({time})) as first_at,
    max({time}) filter (not {is_impossible}({time})) as last_at,
    count(*) filter ({is_impossible}({time})) as impossible
from {table}
having count(*) > 0
