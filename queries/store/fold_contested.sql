insert into folded by name
select key, {folds}
from versions
where hash(key) % $parts = $part
group by key;
