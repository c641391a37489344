-- One row for each way in which a conversation or table that keeps its text may name the person.
with unsure as (
    from matches
    anti join doomed using (source, key)
    anti join masks using (source, key)
    where hash in (select unnest($hashes::varchar[]))
)

select distinct written, session_id, source
from unsure
left join (from links semi join unsure using (source, key)) using (source, key)
left join conversation_facts using (session_key)
order by all;
