-- One row, about the store as a whole.
select
    org_id,
    org_name,
    is_sandbox,
    is_demo as is_simulated,
    coalesce(stopped_at, now()) as now,
    oldest_at,
    newest_at,
    (select path from duckdb_databases() where database_name = current_database()) as path,
    (select coalesce(list(distinct agent), []) from conversation_facts) as agents
from afaudit_store, trace_summary;
