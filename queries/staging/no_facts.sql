create or replace temp view staged as from typed;
