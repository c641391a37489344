create or replace temp view staged as
select
    * exclude (internal_trace_id) replace (coalesce(trace_id, internal_trace_id) as trace_id),
    to_key(session_id) as session_key,
    coalesce(starts_with(id, session_id || ':'), false) as is_from_trace_file,
    topic_name(topic_api_name) as topic,
    coalesce(contains(topic_api_name, 'PlannerPreview-'), false) as is_test
from typed;
