delete from source_files where source = $source;
