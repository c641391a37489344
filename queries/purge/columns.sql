-- One row for each table of data, with its columns of text.
select table_name, list(column_name order by column_index)
from duckdb_columns()
where
    data_type = 'VARCHAR'
    and database_name = current_database()
    and table_oid in (select table_oid from duckdb_tables())
    and table_name not in ('afaudit_store', 'purges', 'labels', 'unplaced_mentions')
    and table_name not in ('occurrences', 'outbox', 'problem_notes', 'problem_cases', 'triggered')
    and column_name <> 'org_id'
group by table_name
order by table_name;
