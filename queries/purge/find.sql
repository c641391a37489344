-- The rows whose text the purges forbid. A conversation goes whole, or not at all.
create or replace temp view texts as {texts};

set variable swept_load_id = (select swept_load_id from afaudit_store);
set variable purged_before = (select max(before_at) from purges where kind = 'age');

create or replace temp table mentions as
with candidates as (
    select source, key, written_at, load_id, unnest(identifiers(text)) as identifier
    from (
        from texts where load_id > getvariable('swept_load_id')
        union all by name
        select 'messages' as source, response_key as key, note as text from labels
    )
    where exists (from purges where kind = 'person')
)

select distinct source, key
from candidates
inner join purges on kind = 'person' and keyed(identifier) = hash
where coalesce(written_at < before_at or candidates.load_id <= purges.load_id, true);

create or replace temp table doomed_sessions as
select session_key
from (
    select session_key, started_at
    from conversation_facts
    union
    select distinct session_key, null
    from sf_gateway_requests
)
where
    started_at < getvariable('purged_before')
    or keyed(session_key::varchar) in (select hash from purges where kind = 'session')
union
select conversation_key
from sub_sessions
where keyed(session_key::varchar) in (select hash from purges where kind = 'session')
union
select session_key from links semi join mentions using (source, key) where session_key is not null;

create or replace temp table doomed as
with chosen as (
    select source, key from links semi join doomed_sessions using (session_key)
    union all
    from mentions
    union all
    select source, key from texts
    where coalesce(written_at, '-infinity') < getvariable('purged_before') and (
        written_at is not null
        or (source, key) not in (select (source, key) from links where session_key is not null)
    )
)

select source, key from texts semi join chosen using (source, key);

create or replace temp table doomed_responses as
select response_key from scored_responses semi join doomed_sessions using (session_key)
union
select key from doomed where source = 'messages';

-- One row for each table.
select source, count(*) as rows from doomed group by source
union all
select 'labels', count(*) from labels semi join doomed_responses using (response_key)
where note is not null
having count(*) > 0
order by source;
