create or replace temp view staged as
select
    *,
    coalesce(messaging_session_id, voice_call_id) as work_item_id,
    coalesce(channel ilike 'Builder%' or channel = 'Unknown (Internal)', false) as is_test
from typed;
