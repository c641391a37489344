select true as has_logs from sf_log_limits where observed_at >= getvariable('since') limit 1;
