-- Joins use a 16-byte key. Most ids are UUIDs already, and parsing one is far
-- cheaper than hashing it.
create or replace temp macro to_key(id) as
    coalesce(try_cast(id as uuid), md5(id)::uuid);

create or replace temp macro seconds_between(earlier, later) as
    (epoch_us(later) - epoch_us(earlier)) / 1e6;
