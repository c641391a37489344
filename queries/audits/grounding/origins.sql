-- One row for each agent and topic, action or article behind an ungrounded
-- response. A label outranks the detector.
-- Needs: factual
with totals as (
    select
        agent,
        topic,
        action,
        article,
        count(*) as responses,
        count(*) filter (if(label is null, not grounded, label = 'ungrounded')) as suspect,
        count(*) filter (label = 'ungrounded') as confirmed
    from factual
    group by agent, topic, action, article
)

select
    agent,
    kind,
    name,
    sum(suspect)::bigint as suspect,
    sum(confirmed)::bigint as confirmed,
    sum(responses)::bigint as responses,
    sum(suspect) / sum(responses) as suspect_share
from (unpivot totals on topic, action, article into name kind value name)
group by agent, kind, name
having sum(suspect) > 0
order by suspect desc, agent, kind, name;
