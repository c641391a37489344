-- One row, about what is loaded and what cannot be judged.
-- Needs: audited, history, loose_turns, tallies
select
    *,
    exists (from tallies where outcome = 'test') as has_test_traffic,
    (select avg(is_empty::int) from audited where outcome not in ('test', 'incomplete'))
        as empty_share,
    (
        select count(*) from history
        where
            agent = '(unknown)'
            and in_window(started_at)
            and outcome not in ('completed', 'handoff', 'unengaged', 'test')
    ) + (
        select count(*) from loose_turns
        where interaction_key not in (
            select interaction_key from sf_messages where interaction_key in (from loose_turns)
        )
    ) as strays,
    (select coalesce(sum(tally), 0)::bigint from tallies where is_unrecorded) as unrecorded,
    (select coalesce(sum(tally), 0)::bigint from tallies where is_doubtful and not is_unrecorded)
        as unasked
from trace_summary;
