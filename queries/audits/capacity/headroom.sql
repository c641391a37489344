-- One row for each entry point and limit that it uses, at its peak in the window's logs, or
-- with none there, in the next week's. Only synchronous Apex has a CPU ceiling of ten seconds,
-- which flows report as fifteen.
with logged as (
    select
        *,
        bool_or(name = 'CPU time' and maximum <= 15_000) over (partition by log) as is_synchronous,
        bool_or(in_window(observed_at)) over (partition by entry_point) as has_log_in_window
    from sf_log_limits
    where observed_at >= getvariable('since') and snapshot_rank(observed_at) is not null and maximum > 0
)

select
    entry_point,
    if(namespace <> 'default', namespace || ': ' || name, name) as limit_name,
    is_synchronous,
    arg_max(used, (used / maximum, used))::bigint as used,
    arg_max(maximum, (used / maximum, used))::bigint as allowed,
    max(used / maximum) as peak_share,
    count(*) as logs,
    bool_or(is_truncated) as is_log_cut,
    timezone($zone, max(observed_at))::date as logged_on
from logged
where
    (in_window(observed_at) or getvariable('is_current') or not has_log_in_window)
    and (used > 0 or name = 'CPU time')
group by entry_point, limit_name, is_synchronous
order by peak_share desc, entry_point, limit_name, is_synchronous;
