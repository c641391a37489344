create or replace temp table in_files (source varchar, key uuid);
