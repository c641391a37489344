-- At most one row: the hours by which the traces' clock differs from Omni-Channel's.
-- A session starts within moments of its work item, so the newest 200 are sample enough.
with starts as (
    select work_item_id, requested_at as opened_at from sf_agent_work where bot_id is not null
    union all
    select id, started_at from sf_messaging_sessions
),

newest as (
    select work_item_id, started_at
    from sf_sessions
    where in_window(started_at) and work_item_id is not null
    order by started_at desc, key
    limit 200
),

-- Time zones differ by whole quarters of an hour.
offsets as (
    select
        arg_min(
            round(seconds_between(opened_at, started_at) / 900) / 4,
            abs(seconds_between(opened_at, started_at))
        ) as hours
    from newest
    inner join starts using (work_item_id)
    group by work_item_id
)

select hours
from offsets
where abs(hours) >= 1
group by hours
having count(*) >= greatest(10, 0.8 * (select count(*) from offsets));
