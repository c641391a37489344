select '{source}' as source, key, {time} as written_at, load_id, concat_ws(' ; ', {columns}) as text
from {table}
where coalesce({columns}) is not null
