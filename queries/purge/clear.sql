update {table} set {assignments} where key in (select key from doomed where source = $source);
