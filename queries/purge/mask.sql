-- A mask stands for the same id in every table, so joins and counts still hold.
update {table}
set {column} = 'purged-' || keyed({column})[:16]
where
    {column} in (select name from masks)
    and ($source is null or {key} in (select key from masks where source = $source));
