-- One row for each org in the batch, with the first file that names it.
select org_id, min(place) >> 40 as file_index
from typed
where org_id is not null
group by org_id
order by file_index, org_id;
