-- One row for each agent and version, topic or channel. A conversation's topic
-- is that of its first turn.
-- Needs: tallies
with totals as (
    select
        agent,
        coalesce(version, '(none)') as version,
        coalesce(topic, '(none)') as topic,
        coalesce(channel, '(none)') as channel,
        coalesce(sum(tally) filter (is_success), 0) as successes,
        sum(tally) as judged
    from tallies
    where is_success is not null
    group by agent, version, topic, channel
)

select agent, dimension, value, sum(successes)::bigint as successes, sum(judged)::bigint as judged
from (unpivot totals on version, topic, channel into name dimension value value)
group by agent, dimension, value
order by agent, dimension, value;
