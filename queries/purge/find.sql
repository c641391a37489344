-- The rows whose text the purges forbid. A conversation goes whole, or not at all.
set variable purged_before = (select max(before_at) from purges where kind = 'age');

create or replace temp table hits as
select distinct *
from (
    select unnest(
        from_json($hits, '[{"piece": "varchar", "hash": "varchar", "written": "varchar"}]'),
        max_depth := 2
    )
);

-- One row for each hit in each row. It is due if a purge covers its person and its time.
create or replace temp table matches as
with located as (
    -- A label's note goes with its message.
    select * replace (if(source = 'labels', 'messages', source) as source)
    from pieces
    inner join hits using (piece)
)

select
    located.*,
    exists (
        from purges
        where
            kind = 'person'
            and purges.hash = located.hash
            and coalesce(written_at < before_at or located.load_id <= purges.load_id, true)
    ) as is_due
from located;

create or replace temp table mentions as
select source, key from matches where is_due
union
select source, key from unplaced_mentions;

create or replace temp table masks as
select distinct source, key, piece as name from matches where is_due and is_name;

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

-- A note goes if it is old, or names a person or a conversation that is purged.
create or replace temp table doomed_notes as
select key
from problem_notes
where
    text is not null
    and (
        noted_at < getvariable('purged_before')
        or key in (select key from mentions)
        or exists (
            from conversation_facts
            where
                contains(lower(text), lower(session_id))
                and keyed(session_key::varchar) in (select hash from purges where kind = 'session')
        )
        or exists (
            from conversation_facts
            semi join (from links semi join mentions using (source, key)) using (session_key)
            where contains(lower(text), lower(session_id))
        )
    );

-- One row for each table.
select source, count(*) as rows
from (from doomed union select source, key from masks)
group by source
union all
select 'labels', count(*) from labels semi join doomed_responses using (response_key)
where note is not null
having count(*) > 0
union all
select 'problems', count(*)
from (from doomed_notes union select key from matches where is_due and source = 'problems')
having count(*) > 0
order by source;
