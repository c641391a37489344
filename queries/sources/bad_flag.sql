select left("record flag", 40) as value, "record place" as place
from exported
where "record flag" is not null and "record deleted" is null
limit 1;
