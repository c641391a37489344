-- Create the table if it is new. One row for each staged column that it lacks.
create table if not exists {table} as from staged;

select column_name, column_type
from (describe staged)
where column_name not in (select column_name from (describe {table}));
