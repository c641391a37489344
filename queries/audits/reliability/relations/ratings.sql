-- One row for each conversation that its user rated, with the newest rating.
create or replace temp table ratings as
with feedback as (
    select * from sf_feedback where rating in ('GOOD', 'BAD')
),

-- Sources disagree on how feedback joins the trace, so each route is tried.
placed as (
    select interactions.session_key, feedback.rating, feedback.created_at
    from feedback
    inner join sf_steps as steps using (generation_id)
    inner join sf_interactions as interactions on steps.interaction_key = interactions.key
    union all
    select requests.session_key, feedback.rating, feedback.created_at
    from feedback
    inner join sf_gateway_requests as requests using (generation_group_id)
    union all
    select interactions.session_key, feedback.rating, feedback.created_at
    from feedback
    inner join sf_interactions as interactions
        on to_key(feedback.generation_group_id) = interactions.key
)

select session_key, arg_max(rating = 'BAD', (created_at, rating = 'BAD')) as is_bad
from placed
group by session_key;
