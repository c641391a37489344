-- One row for each agent, with the conversations that have a suspect response.
-- Needs: suspect
select agent, count(distinct session_id) as conversations from suspect group by agent;
