-- One row for each column that some of the window's rows came without. It is
-- grave if failures could pass for successes.
from (
    values
    ('sessions', 'channel', false,
        exists (from sf_sessions where not has_channel and in_window(started_at))),
    ('sessions', 'messaging_session_id', true,
        exists (from sf_agent_work)
        and exists (from sf_sessions where not has_messaging_session_id and in_window(started_at))),
    ('interactions', 'topic_api_name', true,
        exists (from sf_interactions where not has_topic_api_name and in_window(started_at))),
    ('steps', 'input', false,
        exists (from sf_steps where not has_input and in_window(started_at))),
    ('steps', 'ended_at', true,
        not getvariable('has_messages')
        and exists (from sf_steps where not has_ended_at and in_window(started_at))),
    ('agent_work', 'bot_id', true,
        exists (from sf_agent_work where not has_bot_id and in_window(requested_at) is not false)),
    ('agent_work', 'accepted_at', true,
        exists (
            from sf_agent_work where not has_accepted_at and in_window(requested_at) is not false
        ))
) as checks (source, column_name, is_grave, is_lacking)
where is_lacking;
