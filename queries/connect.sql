-- Setting the zone in the connect options would try to download an extension.
set TimeZone = 'UTC';
set enable_progress_bar = false;
