-- One row for each conversation behind a figure, oldest first.
select session_id, agent, outcome, reason, started_at, version, topic, channel
from judged_conversations
where
    in_window(started_at)
    and is_audited(agent)
    and outcome = coalesce($outcome, outcome)
    and ($topic::varchar is null or topic = $topic)
    and (not $failed or not is_success)
order by started_at, session_id;
