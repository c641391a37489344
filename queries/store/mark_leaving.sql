-- These rows now count as part of this load, so that their sessions are computed again.
update {table} set load_id = getvariable('load_id') where key in (select key from leaving);
