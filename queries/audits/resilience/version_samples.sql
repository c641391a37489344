-- One row for each judged conversation of these versions, but for those that met an outage of the
-- model, which is no version's fault. Turns of one conversation are alike, so it gives one wait.
-- Needs: history
with waits as (
    select session_key, avg(wait_seconds::decimal(18, 3))::double as wait_seconds
    from judged_turns
    where agent = $agent
    group by session_key
)

select version, is_success, wait_seconds
from history
left join waits using (session_key)
where
    agent = $agent
    and version in ($version, $previous)
    and is_success is not null
    and started_at < getvariable('until')
    and not exists (
        from (
            select unnest(
                $outages::struct(started_at timestamptz, last_failed_at timestamptz)[],
                max_depth := 2
            )
        ) as outage
        where
            history.started_at
            between outage.started_at - interval 5 minutes and outage.last_failed_at
    );
