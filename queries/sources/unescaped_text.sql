-- A row if any text has a character that an escaping transport would have replaced.
select true as is_found
from read_parquet($path)
where concat({texts}) ~ '[<>"''\\]|&(\s|$)'
limit 1;
