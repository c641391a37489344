select true as is_found from exported where {field} ~ '^ *[a-zA-Z0-9]{{15}}([a-zA-Z0-9]{{3}})? *$' limit 1;
