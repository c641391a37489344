-- A copy holds only live rows, and so none of the bytes of text that was removed.
attach {target} as afaudit_copy (type duckdb, read_write);
copy from database {store} to afaudit_copy;
update afaudit_copy.afaudit_store set has_residue = false;
detach afaudit_copy;
