-- A label that the reviewer has already given keeps its first time.
insert into labels
select distinct scored_responses.response_key, offered.reviewer, offered.label, offered.note, now()
from offered
inner join scored_responses using (response_id)
left join current_labels
    on
        current_labels.response_key = scored_responses.response_key
        and current_labels.reviewer = lower(offered.reviewer)
where (offered.label, offered.note) is distinct from (current_labels.label, current_labels.note);
