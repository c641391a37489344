insert into in_files select $source, key from typed;
