delete from source_spans where source = $source and kind = $kind;

insert into source_spans
select $source, $kind, unnest($starts::timestamptz[]), unnest($ends::timestamptz[]);
