-- The first characters of a record id name its object.
select min(left(trim({id}::varchar), 3)) filter (trim({id}::varchar) ~ '^\w{{15}}(\w{{3}})?$') as prefix
from (from read_parquet($path) limit 100);
