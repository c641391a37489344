-- One row for each part, with the times between which its rows lie.
-- Rows are stored roughly in the order of time, so a part can then skip most of each table.
create or replace temp table parts as
with interactions as not materialized (
    select key as interaction_key, part, started_at
    from sf_interactions
    inner join touched using (session_key)
),

children as (
    select interaction_key, started_at as happened_at from sf_steps
    union all
    select interaction_key, sent_at from sf_messages
),

times as (
    select part, started_at as happened_at from touched left join sf_sessions on session_key = key
    union all
    select part, started_at from sf_participants inner join touched using (session_key)
    union all
    select part, started_at from interactions
    union all
    select part, happened_at from children inner join interactions using (interaction_key)
    union all
    select part, sent_at from sf_messages inner join touched using (session_key)
)

select part, min(happened_at) as first_at, max(happened_at) as last_at from times group by part;

create or replace temp macro may_be_in_part(moment) as
    moment between getvariable('part').first_at and getvariable('part').last_at or moment is null;

select count(*) as parts from parts;
