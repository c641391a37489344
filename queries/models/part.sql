create or replace temp table touched as from all_touched where hash(session_key) % $parts = $part;
