select id from {table} where id is not null and not list_contains($final, status) order by id;
