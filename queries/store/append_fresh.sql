insert into {table} by name
select * exclude (place) from staged where place not in (select place from held_back);
