-- One row for each record that is not deleted. Of two with one id, the newer file's is taken.
create or replace temp view keyed as
select *, md5_number_lower(left(trim({id}::varchar), 15)) as afaudit_key
from exported
where try_cast({is_deleted} as boolean) is not true;

create or replace temp table repeated as
select afaudit_key from keyed group by afaudit_key having count(*) > 1;

create or replace temp view records_once as
from keyed where afaudit_key is null or afaudit_key not in (from repeated where afaudit_key is not null)
union all
(
    select distinct on (afaudit_key) * from keyed
    where afaudit_key in (from repeated)
    order by afaudit_key, afaudit_file desc
);
