-- One row, with what every reader needs to know before it judges a turn.
create or replace table trace_summary as
select
    min(started_at) as oldest_at,
    max(last_row_at) as newest_at,
    exists (from sf_sessions) as has_sessions,
    exists (from sf_participants) or exists (from sf_moments) as has_participants,
    exists (from sf_interactions) as has_interactions,
    exists (from sf_messages) as has_messages,
    exists (from sf_steps) as has_steps,
    exists (from sf_agent_work) as has_agent_work
from conversation_facts;
