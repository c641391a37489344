-- Whether a picklist is written by its labels, or in another letter case.
select bool_or(api_choice(value, $choices) <> value) as has_labels
from (select distinct unnest([{headers}]) as value from read_parquet($path));
