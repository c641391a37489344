create or replace table {model} as from new_{model};
