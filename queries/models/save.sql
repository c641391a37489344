, saved as (insert into conversation_facts by name from new_conversation_facts)
insert into turn_facts by name from new_turn_facts;
