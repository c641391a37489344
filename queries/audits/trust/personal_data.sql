-- One row for each agent and kind of personal data.
-- Needs: exposures
select
    agent,
    kind,
    is_sensitive,
    count(*) as prompts,
    max(created_at) as last_at,
    examples(session_id) as example_sessions
from exposures
group by agent, kind, is_sensitive
order by is_sensitive desc, prompts desc, agent, kind;
