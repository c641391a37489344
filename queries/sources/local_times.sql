-- What the times that name no zone say about their form.
with cells as (
    select
        {{'row': file_row_number + 1, 'header': header, 'value': left(value, 60)}} as cell,
        regexp_extract(value, '^\s*(\d\d?)[./-] ?(\d\d?)[./-] ?(\d+)', ['first', 'second', 'year'])
            as parts,
        try_cast(parts['first'] as int) as first,
        try_cast(parts['second'] as int) as second,
        len(parts['year']) = 4 as has_year,
        value
    from (select file_row_number, {headers} from read_parquet($path))
    unpivot (value for header in ({headers}))
    where case when has_zone(value) then false else value ~ '\d[ T,\x{{a0}}]+\d\d?[:.]\d\d' end
)

select
    min(cell) as example,
    min(cell) filter (first is not null) as orderless,
    bool_or(first > 12 and has_year) as proves_dmy,
    bool_or(second > 12 and has_year) as proves_mdy,
    bool_or(value not like '____-%') as has_local_form
from cells;
