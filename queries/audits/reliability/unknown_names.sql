-- One row for each topic or action that the settings name and no turn has.
select 'topic' as kind, topic as name
from overrides
anti join turn_facts using (agent, topic)
where topic is not null

union

select 'action', name
from (
    select unnest(getvariable('escalation_actions')) as name
    union
    select unnest(escalation_actions) from overrides
)
where name not in (
    select unnest(list_append(actions, coalesce(final_tool, '')))
    from turn_facts
    where getvariable('has_escalation_actions')
)

order by kind, name;
