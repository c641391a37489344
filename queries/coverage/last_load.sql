select min({time}) as started_at, max({time}) as ended_at, count(*) as rows
from {table}
where load_id = (select last_load_id from afaudit_store);
