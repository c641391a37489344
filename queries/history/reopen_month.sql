-- The closing stays on record. The result is one row if the month was closed.
insert into reopened_months select *, now(), $reason from final_months where month = $month;

delete from final_months where month = $month returning month;
