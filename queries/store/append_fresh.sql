insert into {table} by name
from staged where key not in (select key from held_back);
