select file from source_files where source = $source;
