insert into {table} by name
select * exclude (place) from staged where place not in (from held_back);
