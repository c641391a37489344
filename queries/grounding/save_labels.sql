-- A label that the reviewer has already given keeps its first time. One with no note keeps their
-- earlier note, and an empty note clears it.
insert into labels
select distinct
    scored_responses.response_key,
    offered.reviewer,
    offered.label,
    nullif(coalesce(offered.note, current_labels.note), '') as new_note,
    now()
from offered
inner join scored_responses using (response_id)
left join current_labels
    on
        current_labels.response_key = scored_responses.response_key
        and current_labels.reviewer = lower(offered.reviewer)
where (offered.label, new_note) is distinct from (current_labels.label, current_labels.note);
