-- What every audit's queries share: the window, the agent, and a few macros.
set variable since = $since;
set variable until = $until;
set variable agent = $agent::varchar;
set variable include_test = $include_test;
set variable is_current = $is_current;

create or replace temp macro is_audited(agent) as agent = coalesce(getvariable('agent'), agent);

create or replace temp macro in_window(moment) as
    moment >= getvariable('since') and moment < getvariable('until');

-- An audit that is not monitored runs on an empty window, and then needs no history.
create or replace temp macro has_window() as getvariable('since') < getvariable('until');

-- With no end given, what was observed after the newest data counts too.
create or replace temp macro is_snapshot_in_scope(moment) as
    moment >= getvariable('since') and (getvariable('is_current') or moment < getvariable('until'));

-- Ids are random, so the lowest few are as good as a sample and never change.
set variable most_examples = $most_examples;

create or replace temp macro first_few(ids) as coalesce(ids[:getvariable('most_examples')], []);

create or replace temp macro examples(session_id) as
    first_few(list_sort(list(distinct session_id) filter (session_id is not null)));

create or replace temp macro is_wanted(agent, is_test) as
    is_audited(agent) and (getvariable('include_test') or is_test is not true);

create or replace temp macro floor_to_minutes(moment, minutes) as
    make_timestamptz(epoch_us(moment) // (minutes * 60_000_000::bigint) * minutes * 60_000_000);

-- Which snapshot speaks for the window: the lowest rank. By default that is the newest. With an end
-- given, it is the newest up to the end, or else the first of the following week.
create or replace temp macro snapshot_rank(moment) as
    case
        when getvariable('is_current') or moment < getvariable('until') then -epoch_us(moment)
        when moment < getvariable('until') + interval 7 days then epoch_us(moment)
    end;
