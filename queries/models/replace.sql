delete from {model} where session_key in (from touched);
insert into {model} by name from new_{model};
