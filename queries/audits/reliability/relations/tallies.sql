-- One row for each kind of audited conversation, with how many there are.
-- Needs: audited
create or replace temp table tallies as
select
    agent, version, topic, channel, outcome, reason_code, is_success, is_doubtful, is_unrecorded,
    count(*) as tally
from audited
group by all;
