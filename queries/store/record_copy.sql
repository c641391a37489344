insert into copies values ($path, now());
