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

-- Even a purge that finds nothing writes the file anew, since rows that were removed or replaced
-- may still be in its bytes.
update afaudit_store set has_residue = true;
