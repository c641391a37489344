-- One row for each agent, side and category that has toxic text.
-- Needs: toxicity_scores
select
    agent,
    side,
    if(category = 'safety_score', 'low safety score', category) as category,
    count(distinct subject_id) filter (is_toxic) as toxic,
    count(distinct subject_id) as scored,
    examples(if(is_toxic, session_id, null)) as example_sessions
from toxicity_scores
group by agent, side, toxicity_scores.category
having toxic > 0
order by side <> 'response', side, toxic desc, agent, category;
