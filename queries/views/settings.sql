-- What the views depend on besides the stored facts.
set variable reply_timeout_seconds = $reply_timeout_seconds::double;
set variable escalation_actions = $escalation_actions::varchar[];
set variable include_test = false;
set variable has_messages = (select has_messages from trace_summary);
set variable has_rounded_times = (select has_rounded_times from trace_summary);
-- Rows that would settle anything this recent may still be on their way.
set variable pending_since = (select newest_at - interval 2 hours from trace_summary);

create temp table overrides as
select unnest(
    $overrides::struct(
        agent varchar,
        topic varchar,
        reply_timeout_seconds double,
        escalation_actions varchar[]
    )[],
    max_depth := 2
);

set variable has_escalation_actions = (
    len(getvariable('escalation_actions')) > 0
    or exists (from overrides where len(escalation_actions) > 0)
);
