-- One row for each imported test result, with what its user said last.
select session_id, arg_max(content, sent_at) as utterance, max(load_id) as load_id
from sf_messages
where
    type = 'INPUT'
    and content is not null
    and session_id in (select session_id from sf_test_results)
    and exists (from problem_cases)
group by session_id;
