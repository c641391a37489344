insert into purges
select
    kind,
    keyed(if(kind = 'session', to_key(value)::varchar, value)),
    coalesce(before_at, now()),
    last_load_id
from afaudit_store, (
    select unnest(
        $purges::struct(kind varchar, value varchar, before_at timestamptz)[], max_depth := 2
    )
);

update afaudit_store set swept_load_id = -1;
