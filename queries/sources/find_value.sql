select "record file" as file, "record row" as row
from exported
where as_record_id(trim(left({field}, 40))) = $value
order by file, row
limit 1;
