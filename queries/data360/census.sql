select count(*) as row_count, max({cursor}) as newest from {table}
