-- Computes one part of the touched sessions. It is a single statement because a
-- transaction frees no temporary table until it ends, and a large load would fill the disk.
with part as materialized (select session_key from touched where part = getvariable('part').part),

part_interactions as materialized (
    select key, id, session_key, session_id, type, topic, started_at, ended_at, is_test
    from sf_interactions
    anti join second_copies using (key)
    where may_be_in_part(started_at) and session_key in (from part)
),

part_messages as materialized ({part_messages}),

step_totals as materialized ({step_totals}),

interaction_facts as materialized ({interaction_facts}),

new_conversation_facts as materialized ({conversation_facts}),

new_turn_facts as ({turn_facts})

{outcome}
