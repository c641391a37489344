select max({time}) as newest_at from {table};
