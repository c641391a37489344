-- Needs: trips
create or replace temp view window_trips as
from trips
where opened_at < getvariable('until') and coalesce(closed_at, 'infinity') > getvariable('since');
