-- One row for each conversation and topic with an action whose result was recorded.
-- Needs: conduct
select
    conversation,
    turn_facts.topic,
    min(empty_action) as action,
    bool_or(has_empty_result) as is_empty
from turn_facts
inner join conduct using (session_key)
where has_empty_result is not null and not has_failed_turn
group by conversation, turn_facts.topic;
