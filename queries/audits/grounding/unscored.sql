-- One row, about what has not been scored.
select count(*) as unscored_conversations
from conversation_facts
where
    session_key not in (select session_key from scored_sessions)
    and text_share > 0
    and in_window(started_at)
    and is_wanted(agent, is_test);
