select count(*) as actions from action_calls;
