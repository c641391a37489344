-- One row for each passage or record that was retrieved for a session.
create or replace temp view retrieved as
select
    coalesce(requests.session_key, interactions.session_key) as session_key,
    interactions.key as interaction_key,
    requests.requested_at as happened_at,
    responses.record_id as name,
    responses.result as text,
    requests.load_id,
    responses.load_id as record_load_id
from sf_retriever_responses as responses
inner join sf_retriever_requests as requests on responses.request_id = requests.id
left join sf_interactions as interactions on requests.trace_id = interactions.trace_id

union all

select
    requests.session_key,
    null,
    requests.created_at,
    records.record_id,
    concat_ws(' ', records.label, records.link),
    requests.load_id,
    records.load_id
from sf_grounding_records as records
inner join sf_gateway_requests as requests on records.request_id = requests.id;
