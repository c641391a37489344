-- One row for each daily or hourly allowance. It runs out when a line through its last six hours,
-- or else its last week, says so; a line must explain four fifths of the variance.
-- Needs: hourly_use
with reported as (
    select
        name,
        'the org' as measured_by,
        observed_at,
        maximum,
        maximum - remaining as used,
        true as is_steady
    from sf_limits
    where
        name in (
            'DailyAsyncApexExecutions', 'DailyApiRequests', 'DailyDeliveredPlatformEvents',
            'HourlyPublishedPlatformEvents', 'DailyStandardVolumePlatformEvents',
            'DailyBulkApiBatches', 'DailyBulkV2QueryJobs'
        )
        and maximum > 0
),

ceiling as (
    select arg_min(maximum, abs(seconds_between(observed_at, getvariable('until')))) as maximum
    from reported
    where name = 'DailyAsyncApexExecutions'
),

readings as (
    from reported
    where is_snapshot_in_scope(observed_at)
    union all
    select
        'DailyAsyncApexExecutions', if(maximum is null, 'jobs, assumed ceiling', 'jobs'), ended_at,
        coalesce(maximum, $daily_async_limit), executions, is_whole_day
    from hourly_use, ceiling
),

aged as (
    select
        *,
        seconds_between(max(observed_at) over (partition by name, measured_by), observed_at) / 3600
            as hour,
        is_steady and hour >= -6 as is_recent,
        is_steady and hour >= -168 as is_this_week
    from readings
),

fitted as (
    select
        name,
        measured_by,
        arg_max(maximum, observed_at)::bigint as allowed,
        arg_max(used, observed_at)::bigint as last_used,
        max(observed_at) as last_at,
        max(used / maximum) as peak_share,
        arg_max(observed_at, (used / maximum, observed_at)) as peak_at,
        greatest(
            case when count(*) filter (is_recent) >= 3
                and regr_r2(used, hour) filter (is_recent) >= 0.8
                then regr_slope(used, hour) filter (is_recent) end,
            case when count(*) filter (is_this_week) >= 3
                and regr_r2(used, hour) filter (is_this_week) >= 0.8
                then regr_slope(used, hour) filter (is_this_week) end
        ) as growth_an_hour
    from aged
    group by name, measured_by
)

select
    * exclude (growth_an_hour),
    case when growth_an_hour > 0 and growth_an_hour * 24 * 90 > allowed - last_used
        then last_at + to_minutes(
            round(60 * greatest(allowed - last_used, 0) / growth_an_hour)::bigint
        )
    end as runs_out_at
from fitted
order by peak_share desc, name, measured_by;
