-- Needs: exposures
select count(distinct id) as personal, count(distinct id) filter (is_sensitive) as sensitive
from exposures;
