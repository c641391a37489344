-- One row for each thing that was said, done or looked up in the chosen sessions.
-- Needs: counted_interactions, counted_messages, retrieved
create or replace temp table chosen as select unnest($sessions::varchar[])::uuid as session_key;

create or replace temp table chosen_turns as
select key as interaction_key, session_key, topic, started_at
from counted_interactions
where session_key in (from chosen) and type = 'TURN';

-- Finding the rows first, by their keys alone, spares reading other sessions' text.
create or replace temp table step_rows as
select rowid as place
from sf_steps
where interaction_key in (select interaction_key from chosen_turns);

create or replace temp table message_rows as
select rowid as place from counted_messages where session_key in (from chosen)
union all
select rowid from counted_messages
where session_key is null and interaction_key in (select interaction_key from chosen_turns);

create or replace temp table chosen_steps as
select
    chosen_turns.session_key,
    steps.key,
    interaction_key,
    steps.started_at,
    steps.name,
    steps.gateway_request_id,
    steps.failure_reason is not null as is_failed,
    case
        when steps.type = 'ACTION_STEP' then 'action'
        when is_groundedness_check(steps.api_name) then 'check'
        -- The prompt that formats a reply is given the reply.
        when steps.type = 'LLM_STEP' and steps.api_name not like '%FormatSurface%' then 'llm'
        else 'other'
    end as kind,
    case kind
        when 'llm' then steps.input
        when 'other' then null
        else if(steps.has_error_text, steps.error, steps.output)
    end as text
from (from sf_steps where rowid in (from step_rows)) as steps
inner join chosen_turns using (interaction_key);

with last_prompts as (
    select distinct on (interaction_key) *
    from chosen_steps
    where kind = 'llm'
    order by interaction_key, started_at desc, key
),

promptless as (
    select session_key, gateway_request_id from last_prompts where text is null
    union all
    select session_key, null from chosen_turns anti join chosen_steps using (interaction_key)
),

events as (
    select
        coalesce(messages.session_key, chosen_turns.session_key) as session_key,
        messages.key,
        interaction_key,
        coalesce(sent_at, chosen_turns.started_at) as happened_at,
        if(type = 'INPUT', 'user', 'agent') as kind,
        messages.id,
        chosen_turns.topic as name,
        content as text,
        scored_responses.evidence_hash
    from (from sf_messages where rowid in (from message_rows)) as messages
    left join chosen_turns using (interaction_key)
    left join scored_responses on messages.key = scored_responses.response_key
    where type in ('INPUT', 'OUTPUT') and platform_notice is null

    union all by name

    select * exclude (gateway_request_id) rename (started_at as happened_at)
    from chosen_steps
    where kind in ('action', 'check')

    union all by name

    select * rename (started_at as happened_at, gateway_request_id as id) from last_prompts

    union all by name

    select
        session_key,
        key,
        created_at as happened_at,
        'gateway' as kind,
        id,
        coalesce(prompt, masked_prompt) as text
    from sf_gateway_requests
    where
        rowid in (
            select rowid
            from sf_gateway_requests
            where session_key in (select session_key from promptless)
        )
        and (
            id in (select gateway_request_id from promptless)
            -- Other features check or format the reply, and so are given it.
            or coalesce(feature, 'plannerservice') = 'plannerservice'
            and coalesce(prompt_template, '') !~ '(?i)validation|FormatSurface'
        )

    union all by name

    select session_key, interaction_key, happened_at, 'retrieval' as kind, name, text
    from retrieved
    where session_key in (from chosen)
)

select
    session_key::varchar as session_key,
    kind,
    interaction_key::varchar as turn,
    coalesce(epoch_ms(happened_at), 0) as at_ms,
    case when kind = 'agent' then key::varchar end as key,
    id,
    name,
    text,
    coalesce(is_failed, false) as is_failed,
    evidence_hash
from events
order by session_key, at_ms, kind = 'agent', events.key, name, text;
