-- Joins use a 16-byte key. Most ids are UUIDs already, and parsing one is far
-- cheaper than hashing it.
create or replace temp macro to_key(id) as
    coalesce(try_cast(id as uuid), md5(id)::uuid);

create or replace temp macro seconds_between(earlier, later) as
    (epoch_us(later) - epoch_us(earlier)) / 1e6;

-- Orders verdicts by time and then by their initial, so that the gravest wins a tie.
create or replace temp macro last_wins(given_at, verdict) as
    epoch_ms(given_at) * 256 + ascii(verdict);

create or replace temp macro is_groundedness_check(api_name) as
    api_name in ('Atlas__GroundednessValidationPrompt', 'AiCopilot__ReactValidationPrompt');

-- A script's author names the tool that escalates. These are the usual names, as opposed to that
-- of an action such as `escalate_case` or `verify_human`.
create or replace temp macro is_named_like_escalation(tool) as
    tool ~ '(?i)^(escalat|hand_?(off|over))|to_?(a_)?(human|live_?(agent|rep)|person$)|^(transfer|connect)\w*(agent|rep)'
    and tool !~ '(?i)case|ticket|order|issue|resource|reason';

create or replace temp macro is_escalation_topic(topic) as
    topic ~ '(?i)escala|hand_?(off|over)|human|live_?agent' and topic !~ '(?i)resource';

-- Other tools that can end a turn: closing the session, changing topic and showing a result.
create or replace temp macro is_housekeeping(tool) as
    tool ~ '(?i)(^|_)(end|close|finish|exit|(good)?bye|go_?to|transition|show|confirm)';

-- A day's grace, since a time may have been given in the wrong zone.
create or replace temp macro is_future(moment) as (moment > now() + interval 1 day) is true;

-- No trace is older than Salesforce's first agents.
create or replace temp macro is_impossible_trace_time(moment) as
    is_future(moment) or (moment < timestamptz '2023-01-01 00:00:00Z') is true;
