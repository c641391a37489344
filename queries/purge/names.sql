select '{source}' as source, key, {time} as written_at, load_id, unnest([{columns}]) as name
from {table}
