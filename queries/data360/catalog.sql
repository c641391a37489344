select c.relname as table_name, a.attname as column_name
from pg_catalog.pg_class as c
inner join pg_catalog.pg_attribute as a on a.attrelid = c.oid
where
    a.attnum > 0
    and (
        lower(c.relname) like '%aiagent%'
        or lower(c.relname) like '%genai%'
        or lower(c.relname) like '%airetriever%'
    )
order by c.relname, a.attnum
