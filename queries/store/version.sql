select max(version) as version from afaudit_migrations;
