select started_at, ended_at
from source_spans
where source = $source and list_contains($kinds, kind)
order by started_at;
