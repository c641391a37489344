insert into final_months values ($month, now(), $indicators, $sha256);
