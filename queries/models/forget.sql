delete from conversation_facts where session_key in (select session_key from touched);
delete from turn_facts where session_key in (select session_key from touched);
