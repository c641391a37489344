-- One row for each user turn of these agents in an occurrence, or in the day before it, with whether
-- it shows the problem. With no signal to go by, the findings' example conversations do.
-- Needs: conduct, culprit, history, turn_history
create or replace temp table problem_turns as
with turns as (
    select
        turn_history.*,
        asked_at >= $since as is_during,
        conduct.* exclude (session_key, agent, topic, started_at, ended_at),
        reason_code
    from turn_history
    left join conduct using (session_key)
    inner join history using (session_key)
    where
        asked_at between $since - interval 1 day and $until
        and (len($agents::varchar[]) = 0 or list_contains($agents::varchar[], turn_history.agent))
),

flagged as (
    select distinct interaction_key
    from judged_responses
    inner join sf_messages on response_key = key
    where $shows_as = 'ungrounded' and if(label is null, not grounded, label = 'ungrounded')
)

select
    session_key, session_id, interaction_key, agent, topic, version, channel, asked_at, actions,
    wait_seconds, is_during, is_success, is_turned_away,
    not is_failed and is_success and not is_turned_away and is_repeating is not true as is_sound,
    (is_during and case $shows_as
        when 'errors' then is_failed and (
            len($culprits::varchar[]) = 0
            or list_contains($culprits::varchar[], culprit(error_step_type, error_step_name, cause))
        )
        when 'failed handoffs' then reason_code in ('no_transfer', 'unaccepted')
        when 'refusals' then
            if(is_refused, is_turned_away, actions is null and bare_reply_print is not null)
        when 'repeats' then is_repeating
        when 'actions' then has_empty_result or (actions is null and not is_turned_away)
        when 'handoffs' then is_handed_off
        when 'ungrounded' then interaction_key in (from flagged)
        when 'latency' then wait_seconds > 1.5 * (
            select coalesce(median(wait_seconds) filter (not is_during), median(wait_seconds))
            from turns
        )
        else list_contains($examples::varchar[], session_id)
    end) is true as is_affected
from turns;
