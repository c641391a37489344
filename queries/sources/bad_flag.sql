select left("record flag", 40) as value, "record file" as file, "record row" as row
from exported
where "record flag" is not null and "record deleted" is null
limit 1;
