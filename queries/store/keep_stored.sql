delete from versions where origin >= 0 and key in (select key from conflicts);
