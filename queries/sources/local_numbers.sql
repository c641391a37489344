-- What the numbers say about their decimal mark. 1,234 and 1.234 say nothing.
with cells as (
    select
        {{'row': file_row_number + 1, 'header': header, 'value': left(value, 60)}} as cell,
        trim(value) as number,
        number ~ '^-?[1-9]\d{{0,2}}[.,]\d{{3}}$' as is_doubtful
    from (select file_row_number, {headers} from read_parquet($path))
    unpivot (value for header in ({headers}))
    where value ~ '\d\D\d'
)

select
    min(cell) filter (is_doubtful) as doubtful,
    bool_or(try_cast(number as double) is null) as is_grouped,
    bool_or(not is_doubtful and number ~ '^[^.]*\.\d+$|,\d{{3}},') as proves_point,
    bool_or(not is_doubtful and number ~ '^[^,]*,\d+$|\.\d{{3}}\.') as proves_comma
from cells;
