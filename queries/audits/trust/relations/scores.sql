-- One row for each score that a detector gave in the window.
-- Needs: owners, subjects
create or replace temp table scores as
with scored as (
    select
        coalesce(quality.parent_id, categories.parent_id) as subject_id,
        quality.content_type,
        upper(detector) as detector,
        lower(category) as category,
        score,
        categories.created_at
    from sf_content_categories as categories
    left join sf_content_quality as quality on categories.parent_id = quality.id
    union all
    select parent_id, content_type, 'TOXICITY', 'flagged by Salesforce', is_toxic::int, created_at
    from sf_content_quality
)

select scored.*, request_id, session_key, session_id, coalesce(agent, '(no agent)') as agent
from scored
left join subjects using (subject_id)
left join owners using (session_key)
where in_window(created_at) and is_wanted(coalesce(agent, '(no agent)'), is_test);
