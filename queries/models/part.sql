-- Computes one part of the touched sessions. It is a single statement because a
-- transaction frees no temporary table until it ends, and a large load would fill the disk.
with part as materialized (
    select session_key
    from touched
    anti join sub_sessions using (session_key)
    where part = getvariable('part').part
),

part_interactions as materialized ({part_interactions}),

part_messages as materialized ({part_messages}),

step_totals as materialized ({step_totals}),

interaction_facts as materialized ({interaction_facts}),

new_conversation_facts as materialized ({conversation_facts}),

new_turn_facts as ({turn_facts})

{outcome}
