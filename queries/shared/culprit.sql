-- What a failed turn is put down to: its action, or else the kind of its failure.
create or replace temp macro culprit(step_type, step_name, cause) as
coalesce(
    if(step_type = 'ACTION_STEP' and cause <> 'llm_unavailable', 'action ' || step_name, null), cause
);
