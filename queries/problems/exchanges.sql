-- One row for each turn with words, of up to 200 affected conversations and 1,500 sound ones.
with chosen as (
    (select distinct session_key from problem_turns where is_affected and agent = $agent order by all limit 200)
    union
    (
        select distinct session_key
        from problem_turns
        where is_sound and not is_affected and agent = $agent
        order by all
        limit 1500
    )
)

select
    turn_facts.session_key::varchar as session_key,
    turn_facts.topic,
    list_sort(coalesce(if(is_affected, turn_facts.actions, succeeded_actions), [])) as actions,
    string_agg(content, ' ' order by sent_at, key) filter (type = 'INPUT') as question,
    string_agg(content, ' ' order by sent_at, key) filter (type = 'OUTPUT') as reply,
    coalesce(is_affected, false) as is_affected,
    coalesce(is_sound and not is_affected, false) as is_sound,
    turn_facts.is_turned_away
from turn_facts
semi join chosen using (session_key)
left join problem_turns using (interaction_key)
inner join sf_messages using (interaction_key)
where not is_delegated
group by
    turn_facts.session_key, interaction_key, turn_facts.asked_at, turn_facts.topic,
    turn_facts.actions, succeeded_actions, is_affected, is_sound, turn_facts.is_turned_away
having question is not null
order by turn_facts.session_key, turn_facts.asked_at, interaction_key;
