create or replace temp view staged as
select
    *,
    to_key(session_id) as session_key,
    topic_name(topic_api_name) as topic,
    coalesce(contains(topic_api_name, 'PlannerPreview-'), false) as is_test
from typed;
