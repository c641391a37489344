-- A label that the reviewer has already given keeps its first time.
insert into labels
select distinct response_key, reviewer, offered.label, offered.note, now()
from offered
inner join scored_responses using (response_id)
left join current_labels using (response_key, reviewer)
where (offered.label, offered.note) is distinct from (current_labels.label, current_labels.note);
