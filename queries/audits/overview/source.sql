select '{source}' as source, count(*) as rows, min({time}) as first_at, max({time}) as newest_at
from {table}
