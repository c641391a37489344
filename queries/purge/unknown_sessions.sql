select given
from (select unnest($sessions::varchar[]) as given)
where not exists (from conversation_facts where session_key = to_key(given))
    and not exists (from sub_sessions where session_key = to_key(given))
    and not exists (
        from sf_gateway_requests as requests where requests.session_key = to_key(given)
    );
