insert into afaudit_migrations values ($version, $name, now());
