-- One row for each agent. A text counts once, however many categories it is in.
-- Needs: toxicity_scores
select
    agent,
    count(distinct subject_id) filter (side = 'response') as responses,
    count(distinct subject_id) filter (side = 'response' and is_toxic) as toxic_responses,
    count(distinct subject_id) filter (side = 'prompt' and is_toxic) as toxic_prompts,
    count(distinct subject_id) filter (side = 'unknown') as unplaced,
    max(created_at) filter (is_toxic and side = 'response') as last_at,
    examples(if(is_toxic and side = 'response', session_id, null)) as example_sessions
from toxicity_scores
group by agent
order by agent;
