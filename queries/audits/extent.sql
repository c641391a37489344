select '{source}' as source, max({time}) as newest_at from {table} having count(*) > 0
