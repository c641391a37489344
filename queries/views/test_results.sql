-- One row for each test case of each imported run.
create temp view test_results as
select
    session_id,
    agent,
    version,
    name as test,
    -- Two copies of a case merge column by column, and a failure in either stands.
    if(failed_checks is null, result, 'fail') as result,
    failed_checks,
    tested_at
from sf_test_results
left join conversation_facts using (session_id);
