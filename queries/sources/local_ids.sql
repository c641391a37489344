-- The first row of a report that has no record id.
select min({{'row': file_row_number + 1, 'value': left(concat({headers}), 60)}}) as cell
from read_parquet($path)
where concat({headers}) !~ '^ *[a-zA-Z0-9]{{15}}([a-zA-Z0-9]{{3}})? *$';
