-- The session id of each of these conversations, and how reviewers found its flagged replies.
with wanted as (
    select session_key, session_id, hash(session_key) as conversation
    from conversation_facts
    where hash(session_key) in (select unnest($conversations::ubigint[]))
),

reviews as (
    select
        session_key,
        count(label) as labelled,
        count(*) filter (label = 'ungrounded') as confirmed
    from judged_responses
    where not grounded and session_key in (select session_key from wanted)
    group by session_key
)

select conversation, session_id, labelled, confirmed
from wanted
left join reviews using (session_key);
