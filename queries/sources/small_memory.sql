-- Many short rows stream through, or spill to disk. Each thread needs its own share.
set memory_limit = '500MB';
set threads = least(current_setting('threads'), 4);
