-- One row, with how much larger a share of the new version's conversations could not be judged.
-- Needs: history
with shares as (
    select version, avg((outcome = 'incomplete' or outcome = 'pending' or is_doubtful)::int) as share
    from history
    where agent = $agent and outcome not in ('test', 'unengaged') and started_at between $since and $until
    group by version
)

select greatest(
    coalesce(max(share) filter (version = $new), 0) - coalesce(max(share) filter (version = $old), 0),
    0
) as share
from shares;
