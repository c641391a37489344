select count(*) as masks from masks;
