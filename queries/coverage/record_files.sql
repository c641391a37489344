insert into source_files select $source, unnest($files::varchar[]);
