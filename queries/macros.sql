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
