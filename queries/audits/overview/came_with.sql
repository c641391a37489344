-- One row for each span and kind of thing that happened in it or in the hour before. Beside it is
-- how often that happened outside every span: at any time, and at the same hours of other days.
-- Needs: happenings
with spans as (
    select
        *,
        started_at - interval 1 hour as opens_at,
        epoch(ended_at) - epoch(opens_at) as seconds
    from (
        select unnest(
            $spans::struct(agent varchar, started_at timestamptz, ended_at timestamptz)[],
            max_depth := 2
        )
    )
),

inside as (
    select
        spans.agent, started_at, opens_at, seconds, lane, name, seen_in,
        min(happened_at) as first_at,
        count(*) as times
    from spans
    inner join happenings
        on happened_at between started_at - interval 1 day and ended_at
    where if(lane = 'Releases', happenings.agent = spans.agent, happened_at >= opens_at)
    group by spans.agent, started_at, opens_at, seconds, lane, name, seen_in
    -- A limit breach can be in two sources, so as in the capacity audit the larger count stands.
    qualify row_number() over (
        partition by spans.agent, started_at, lane, name order by times desc, seen_in
    ) = 1
),

outside as (
    select lane, name, seen_in, epoch(happened_at)::bigint // 600 * 600 as slot, count(*) as times
    from happenings
    where not exists (from spans where happened_at between opens_at and ended_at)
    group by all
)

select
    agent,
    started_at,
    lane,
    name,
    first_at,
    inside.times,
    seconds,
    coalesce(sum(outside.times), 0)::bigint as elsewhere,
    coalesce(sum(outside.times) filter (
        ((slot + 600 - epoch(opens_at)) % 86400 + 86400) % 86400 <= seconds + 600
    ), 0)::bigint as at_like_hours
from inside
left join outside using (lane, name, seen_in)
group by agent, started_at, lane, name, first_at, inside.times, seconds
order by started_at, agent, lane, inside.times desc, name;
