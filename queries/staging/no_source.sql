create or replace temp view source as select 0::bigint as place where false;
