-- How much the detectors saw, and how much there was to see.
-- Needs: owners, requests, scores, subjects
select
    (select count(*) from scores where detector = 'PROMPT_DEFENSE') as prompts,
    if(
        exists (from sf_generations),
        (
            select count(*) from sf_generations
            left join subjects on id = subject_id
            left join owners using (session_key)
            where in_window(created_at) and is_wanted(coalesce(agent, '(no agent)'), is_test)
        ),
        (select count(*) from requests)
    ) as responses;
