-- The few that are looked at one by one.
-- Needs: factual
create or replace temp table notable as
from factual where not grounded or label is not null or is_sampled;
