-- One row for each of the riskiest responses that this scorer has not seen.
-- Needs: counted_scores
with ranked as (
    select *, percent_rank() over (order by risk desc, response_key) as place
    from counted_scores
    where kind = 'factual' and is_modelled and not is_purged
)

select session_key::varchar as session_key, response_key::varchar as response_key
from ranked
where place <= $share and scorer is distinct from $scorer
order by session_key;
