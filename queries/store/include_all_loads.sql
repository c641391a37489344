set variable load_id = 0;
