create or replace temp view staged as
select *, rank_of(status, modified_at) as status_rank from typed;
