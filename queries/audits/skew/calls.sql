-- Needs: action_calls
select count(*) as actions, count(records_returned) as seen from action_calls;
