-- One row for each agent and reason, with its riskiest responses as examples.
-- Needs: suspect
select
    agent,
    coalesce(reason, 'found by a reviewer') as reason,
    count(*) as responses,
    count(*) filter (label = 'ungrounded') as confirmed,
    arg_max(session_id, (label is not null, risk, session_id), 3) as example_sessions
from suspect
group by agent, coalesce(reason, 'found by a reviewer')
order by responses desc, agent, reason;
