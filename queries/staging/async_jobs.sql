create or replace temp view staged as
select
    *,
    rank_of(status, modified_at) as status_rank,
    case when error is not null then failure_reason(error) end as failure_reason
from typed;
