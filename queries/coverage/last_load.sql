select min({time}) as started_at, max({time}) as ended_at
from {table}
where load_id = (select last_load_id from afaudit_store);
