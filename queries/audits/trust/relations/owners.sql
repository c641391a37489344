create or replace temp view owners as
select session_key, session_id, agent, is_test from conversation_facts;
