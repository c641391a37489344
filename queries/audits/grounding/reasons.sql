-- One row for each agent and reason, with its riskiest responses as examples.
-- Needs: suspect
select
    agent,
    coalesce(reason, 'found by a reviewer') as reason,
    count(*) as responses,
    count(*) filter (label = 'ungrounded') as confirmed,
    first_few(list(session_id order by label is not null desc, risk desc, session_id desc))
        as example_sessions
from suspect
group by agent, coalesce(reason, 'found by a reviewer')
order by responses desc, agent, reason;
