-- One row for each message of the part. One whose interaction id is NOT_SET goes
-- to the nearest turn of its session, preferring turns that have no id themselves.
with linked as (
    select
        key, interaction_key, type, sent_at,
        platform_notice, fingerprint, is_declining, is_question, language
    from sf_messages
    where may_be_in_part(sent_at) and interaction_key in (select key from part_interactions)
),

unlinked as (
    select
        messages.key,
        arg_min(turns.key, (
            turns.id is not null,
            greatest(
                seconds_between(messages.sent_at, turns.started_at),
                seconds_between(coalesce(turns.ended_at, turns.started_at), messages.sent_at),
                0
            ),
            -epoch_us(turns.started_at),
            turns.key
        )) as interaction_key,
        messages.type,
        messages.sent_at,
        messages.platform_notice,
        fingerprint,
        is_declining,
        is_question,
        language
    from sf_messages as messages
    inner join part_interactions as turns using (session_key)
    where may_be_in_part(sent_at) and messages.interaction_key is null and turns.type = 'TURN'
    group by all
)

select * replace (if(is_impossible_trace_time(sent_at), null, sent_at) as sent_at)
from (from linked union all from unlinked)
