delete from source_origins where source = $source;
insert into source_origins values ($source, $name, $fields);
