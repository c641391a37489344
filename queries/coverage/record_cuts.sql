delete from cut_exports where name in (select unnest($read::varchar[]));
insert into cut_exports select unnest($cut::varchar[]), now();
