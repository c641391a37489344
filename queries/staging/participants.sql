create or replace temp view staged as
select
    * exclude (session_id),
    to_key(session_id) as session_key,
    coalesce(version = 'v0' or contains(participant_id, 'PlannerPreview-'), false) as is_test
from typed;
