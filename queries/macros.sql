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

-- A script's author names the tool that escalates. These are the usual names, as opposed to
-- that of an action such as `escalate_case`.
create or replace temp macro sounds_like_escalation(name) as
    name ~ '(?i)escala|hand_?(off|over)|human|live_?agent|(transfer|connect|speak|talk)\w*(agent|rep|person)'
    and name !~ '(?i)case|ticket|order|issue|resource';

-- Other tools that can end a turn: closing the session, changing topic and showing a result.
create or replace temp macro sounds_like_housekeeping(name) as
    name ~ '(?i)(^|_)(end|close|finish|exit|(good)?bye|go_?to|transition|show|confirm)';
