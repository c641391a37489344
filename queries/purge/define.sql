set variable purge_key = (select purge_key from afaudit_store);

create or replace temp macro keyed(value) as sha256(getvariable('purge_key') || value);

create or replace temp view texts as {texts};

-- What people and afaudit wrote about problems.
create or replace temp view problem_texts as
select key, text from problem_notes
union all
select key, title from occurrences
union all
select key, message from outbox;

-- One row for each id or name, and each line or quoted string of a text. No identifier spans two
-- pieces, and prompts and payloads share most of theirs.
create or replace temp view pieces as
with all_texts as (
    from texts
    union all by name
    select 'labels' as source, response_key as key, note as text from labels
    union all by name
    select 'problems' as source, key, text from problem_texts
)

from (
    select
        * exclude (text),
        unnest(text.replace('\n', '"').replace(chr(10), '"').split('"')) as piece,
        false as is_name
    from all_texts
    union all
    select *, true from ({names}) where try_cast(name as uuid) is null
)
where strlen(piece) >= 5;

create or replace temp view step_links as
select steps.key, interactions.session_key, gateway_request_id, generation_id
from sf_steps as steps
inner join sf_interactions as interactions on steps.interaction_key = interactions.key
union all
-- A turn whose id is NOT_SET can be tied to its steps only by time.
select steps.key, turns.session_key, gateway_request_id, generation_id
from (from sf_steps where interaction_key is null) as steps
inner join (from sf_interactions where id is null) as turns
    on steps.started_at between turns.started_at
    and coalesce(turns.ended_at, turns.started_at + interval 2 minutes);

create or replace temp view request_links as
select id, session_key from sf_gateway_requests
union
select gateway_request_id, session_key from step_links where gateway_request_id is not null;

create or replace temp view generation_links as
select generations.id, session_key
from sf_generations as generations
inner join sf_gateway_responses as responses on generations.response_id = responses.id
inner join request_links on responses.request_id = request_links.id
union
select generation_id, session_key from step_links where generation_id is not null;

-- Each row that can hold a customer's text or id, with its conversation where it has one.
-- Sources disagree on how the Trust Layer's tables join, so every route is taken.
create or replace temp view links as
with subjects as (
    from request_links union all from generation_links
),

scored as (
    from subjects
    union all
    select quality.id, session_key
    from sf_content_quality as quality inner join subjects on quality.parent_id = subjects.id
),

feedback as (
    select feedback.id, session_key
    from sf_feedback as feedback
    inner join generation_links on feedback.generation_id = generation_links.id
    union all
    select feedback.id, session_key
    from sf_feedback as feedback inner join sf_gateway_requests using (generation_group_id)
    union all
    select feedback.id, session_key
    from sf_feedback as feedback
    inner join sf_interactions as interactions on to_key(generation_group_id) = interactions.key
),

records as (
    select records.key, records.id, session_key
    from sf_grounding_records as records
    inner join (from request_links union all from feedback) as parents
        on records.request_id = parents.id
),

retrievals as (
    select
        requests.key,
        requests.id,
        coalesce(requests.session_key, sf_interactions.session_key) as session_key
    from sf_retriever_requests as requests
    left join sf_interactions using (trace_id)
)

select 'participants' as source, key, coalesce(conversation_key, session_key) as session_key
from sf_participants
left join sub_sessions using (session_key)
union all
select 'sessions', key, coalesce(conversation_key, key)
from sf_sessions
left join sub_sessions on key = session_key
union all
select 'interactions', key, session_key from sf_interactions
union all
select 'messages', messages.key, coalesce(messages.session_key, interactions.session_key)
from sf_messages as messages
left join sf_interactions as interactions on messages.interaction_key = interactions.key
union all
select 'steps', key, session_key from step_links
union all
select 'gateway_requests', key, request_links.session_key
from sf_gateway_requests
inner join request_links using (id)
union all
select 'generations', key, session_key from sf_generations inner join generation_links using (id)
union all
select 'content_categories', key, session_key
from sf_content_categories
inner join scored on parent_id = scored.id
union all
select 'feedback_details', key, session_key
from sf_feedback_details
inner join feedback on feedback_id = feedback.id
union all
select 'grounding_records', key, session_key from records
union all
select 'citations', citations.key, session_key
from sf_citations as citations inner join records on grounding_record_id = records.id
union all
select 'retriever_requests', key, session_key from retrievals
union all
select 'retriever_responses', responses.key, session_key
from sf_retriever_responses as responses inner join retrievals on request_id = retrievals.id
union all
select 'fallback_log', key, session_key from sf_fallback_log;
