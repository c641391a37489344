-- One row for each agent and reason, leaving out the outcomes that need no explaining.
-- Needs: audited
with totals as (
    select agent, reason_code, count(*) as conversations, min(session_id, 3) as example_sessions
    from audited
    where outcome not in ('completed', 'unengaged', 'test')
    group by agent, reason_code
)

select agent, outcome, reason_code as code, reason, conversations, example_sessions
from totals
inner join outcome_reasons using (reason_code)
order by conversations desc, agent, code;
