-- A high safety_score means safe.
-- Needs: scores
set variable toxicity_threshold = $toxicity_threshold;

create or replace temp view toxicity_scores as
select
    *,
    case content_type when 'INPUT' then 'prompt' when 'OUTPUT' then 'response' else 'unknown' end
        as side,
    if(category = 'safety_score', 1 - score, score) >= getvariable('toxicity_threshold') as is_toxic
from scores
where detector = 'TOXICITY' and score is not null and category !~ '^\d+$';
