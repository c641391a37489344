-- A view takes no parameters, so the batch's values travel as variables.
set variable paths = $paths;
set variable timezone = $timezone::varchar;
set variable is_escaped = $is_escaped;
set variable reading = $reading;

-- `place` numbers the batch's rows: the file in the high bits, the row in the low.
create or replace temp view source as
select *, (file_index::bigint << 40) + file_row_number as place
from read_parquet(getvariable('paths'), hive_partitioning = false);
