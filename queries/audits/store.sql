-- One row, about the store as a whole.
select
    org_id,
    org_name,
    is_sandbox,
    oldest_at,
    newest_at,
    (select coalesce(list(distinct agent), []) from conversation_facts) as agents
from afaudit_store, trace_summary;
