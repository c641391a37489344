-- A person's conversations are listed too, since the text that tied them to the person is gone.
insert into purges
select 'session', keyed(session_key::varchar) as hash, now(), null
from (
    select distinct session_key
    from links
    semi join mentions using (source, key)
    where session_key is not null
)
where hash not in (select hash from purges where kind = 'session');

-- A mention whose conversation is not loaded yet is remembered until it is.
delete from unplaced_mentions;
insert into unplaced_mentions
from mentions
anti join (from links where session_key is not null) using (source, key)
where source <> 'problems';

delete from problem_cases where session_key in (from doomed_sessions);

update labels set note = null where response_key in (from doomed_responses) and note is not null;
update problem_notes set text = null where key in (from doomed_notes);
update occurrences set title = '(purged)' where key in (select key from mentions);
delete from outbox where key in (select key from mentions);
update scored_responses set is_purged = true
where response_key in (from doomed_responses) and not is_purged;

-- Nobody can judge these now, and their round could otherwise never finish.
insert into labels
select distinct response_key, 'afaudit purge', 'cannot_tell', null, now()
from draw_frames
where
    is_drawn
    and response_key in (from doomed_responses)
    and response_key not in (select response_key from labels);

-- An error from a sync can quote a value.
update source_runs set detail = null where $has_cleared;

update afaudit_store set swept_load_id = last_load_id, has_residue = has_residue or $has_cleared;
