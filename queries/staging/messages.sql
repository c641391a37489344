create or replace temp view staged as
select
    *,
    to_key(session_id) as session_key,
    to_key(interaction_id) as interaction_key,
    platform_notice(type, content) as platform_notice
from typed;
