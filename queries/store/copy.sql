attach {target} as afaudit_copy (type duckdb);
copy from database {store} to afaudit_copy;
detach afaudit_copy;
