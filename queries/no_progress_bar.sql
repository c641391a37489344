-- It would be drawn on stdout, in the middle of our data.
set enable_progress_bar = false;
