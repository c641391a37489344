-- Whether the log says clearly where a workflow ends.
-- Needs: workflows
select
    len($final_steps::varchar[]) > 0 or (bool_or(state = 'completed') and not bool_or(ends_twice))
        as is_clear
from workflows;
