create or replace table {model} as {rows} limit 0;
