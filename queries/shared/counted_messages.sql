-- The messages that count: where two sources have a turn, those of only one.
create or replace temp view counted_messages as
select sf_messages.rowid, * from sf_messages anti join second_copies using (key);
