-- One row for each agent and source that a reviewer found to be wrong itself.
-- Needs: notable
select
    agent,
    coalesce(article, action, 'the prompt') as source,
    count(*) as responses,
    min(session_id, 3) as example_sessions
from notable
where label = 'source_wrong'
group by agent, source
order by responses desc, agent, source;
