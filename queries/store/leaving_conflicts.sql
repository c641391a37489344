-- One row for each stored row that is about to be replaced, with its time.
create or replace temp table leaving as
select key, {time} as happened_at from versions where origin < 0 and key in (select key from conflicts);
