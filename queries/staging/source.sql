-- A view takes no parameters, so the batch's values travel as variables.
set variable paths = $paths;
set variable timezone = $timezone::varchar;
set variable is_escaped = $is_escaped;

create or replace temp view source as
select *, file_index as source_file, file_row_number + 1 as source_row
from read_parquet(getvariable('paths'), hive_partitioning = false);
