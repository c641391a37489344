-- One row for each step that has a schema and ran to its end.
-- Needs: audited_steps
select key::varchar as key, name, output
from audited_steps
where
    name in (select unnest($names::varchar[]))
    and type in ('LLM_STEP', 'ACTION_STEP')
    and failure_reason is null;
