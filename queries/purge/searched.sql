-- One row for each distinct piece that may mention a person. These quick tests spare Python most
-- of the store. `$clues` is null for people who are known only by their hashes.
with reach as (
    select max(before_at) as before_at, max(load_id) as last_load from purges where kind = 'person'
),

due as (
    select distinct piece
    from pieces, reach
    where
        coalesce(load_id > $after_load, true)
        -- What a listed person wrote after their purge is kept.
        and ($clues is not null or coalesce(written_at < before_at or load_id <= last_load, true))
)

select piece
from due
where
    piece ~ '(?i)[\pN@＠﹫&]|\bat\b'
    and (
        $clues is null
        or piece ~ '[^ -~]|[\\%&]'
        or regexp_matches(lower(regexp_replace(piece, '[^A-Za-z0-9]+', '', 'g')), $clues)
    );
