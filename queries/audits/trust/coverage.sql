select count(*) as calls, count(*) filter (is_audited) as audited from model_calls;
