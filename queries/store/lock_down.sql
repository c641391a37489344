-- Read-only alone would still let a query write files and load code.
set enable_external_access = false;
set lock_configuration = true;
