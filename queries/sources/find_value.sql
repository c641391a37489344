select "record place" as place
from exported
where as_record_id(left({field}, 40)) = $example
order by place
limit 1;
