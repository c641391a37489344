select month, closed_at, indicators, report_sha256 from final_months order by month desc;
