-- One row for each response and pair of reviewers who both judged it.
-- Needs: notable
with judged as (
    select response_key, reviewer, current_labels.label <> 'ungrounded' as is_grounded
    from current_labels
    semi join notable using (response_key)
    where current_labels.label in ('grounded', 'source_wrong', 'ungrounded')
)

select one.is_grounded as first, other.is_grounded as second
from judged as one
inner join judged as other using (response_key)
where one.reviewer < other.reviewer;
