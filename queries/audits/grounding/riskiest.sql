-- One row for each of the riskiest responses. The claim's text is read only on request.
-- Needs: suspect
with riskiest as (
    from suspect order by risk desc, response_key limit 50
),

texts as (
    select key as response_key, content
    from sf_messages
    where $include_text and key in (select response_key from riskiest)
)

select
    response_id,
    session_id,
    agent,
    risk,
    reason,
    label,
    content[claim_start + 1:claim_end] as claim
from riskiest
left join texts using (response_key)
order by risk desc, response_key;
