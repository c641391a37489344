select min({cursor}) as oldest from {table} where {cursor} > '2000-01-01T00:00:00.000Z'
