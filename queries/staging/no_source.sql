create or replace temp view source as
select 0 as source_file, 0 as source_row where false;
