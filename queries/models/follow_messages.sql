-- A score goes where its message goes. Labels stay, in case the message comes back.
delete from scored_responses
where session_key in (from displaced) and response_key not in (select key from sf_messages);

update scored_responses as scores
set session_key = coalesce(messages.session_key, interactions.session_key, scores.session_key)
from sf_messages as messages
left join sf_interactions as interactions on messages.interaction_key = interactions.key
where response_key = messages.key and scores.session_key in (from displaced);
