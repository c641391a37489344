-- One row for each agent and topic in which a user turn failed.
-- Needs: audited_turns
select
    agent,
    coalesce(topic, '(none)') as topic,
    count(*) filter (is_failed) as failed_turns,
    count(*) as turns,
    count(*) filter (is_failed) / count(*) as failure_rate
from audited_turns
where is_judged
group by agent, topic
having bool_or(is_failed)
order by failed_turns desc, agent, topic;
