select source, name, fields from source_origins;
