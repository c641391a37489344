-- One row for each agent, with the affected conversations and how many of them failed.
select
    agent,
    count(distinct session_key) as conversations,
    count(distinct session_key) filter (not is_success) as failed,
    count(*) as turns,
    examples(session_id) as example_sessions
from problem_turns
where is_affected
group by agent
order by conversations desc, agent;
