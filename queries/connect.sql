-- Setting the zone in the connect options would try to download an extension.
set TimeZone = 'UTC';

select current_setting('enable_progress_bar') as has_progress_bar;
