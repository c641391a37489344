-- Create the table if it is new. One row for each staged column that it lacks.
create or replace temp table shape as select * exclude (place) from staged;
create table if not exists {table} as from shape;

select column_name, column_type
from (describe shape)
where column_name not in (select column_name from (describe {table}));
