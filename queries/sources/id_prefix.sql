-- The first characters of a record id name its object.
select min(left({id}::varchar, 3)) as prefix
from (from read_parquet($path) limit 100);
