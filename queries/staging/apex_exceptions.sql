-- The last frame of a stack trace is where the transaction began.
create or replace temp view staged as
select
    *,
    failure_reason(concat_ws(' ', message, type, case
        when category ilike '%CpuTime' then 'cpu time'
        when category ilike '%HeapSize' then 'heap size'
        when category ilike '%: Queries' then 'too many soql'
        when category ilike '%QueryRows' then 'too many query rows'
        when category ilike '%Dml%' then 'too many dml'
        else category
    end)) as failure_reason,
    regexp_extract_all(stack_trace, '(?:Class|Trigger)\.([\w.]+): line', 1)[-1] as entry_point
from typed;
