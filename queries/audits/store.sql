-- One row, about the store as a whole.
select
    org_id,
    org_name,
    is_sandbox,
    oldest_at,
    newest_at,
    has_messages,
    oldest_at is not null or has_steps as has_traces,
    (
        select coalesce(list(name order by name), []) from cut_exports
        where not exists (
            from source_runs where source = name and status = 'ok' and ran_at > imported_at
        )
    ) as cut_short,
    (select coalesce(list(distinct agent), []) from conversation_facts) as agents
from afaudit_store, trace_summary;
