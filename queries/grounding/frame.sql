-- The responses that a new draw can take. One row for each agent and band of
-- risk, with how many responses have had each chance of being drawn so far.
-- Needs: risk_band, sampled
create or replace temp table frame as
select
    response_key,
    agent,
    risk_band(detector_risk, $edges) as band,
    risk,
    coalesce(probability, 0) as probability,
    coalesce(is_drawn, false) as is_drawn
from judged_responses
left join sampled using (response_key)
where kind = 'factual' and not is_purged and in_window(started_at) and is_wanted(agent, is_test);

select
    agent,
    band,
    count(*) as size,
    round(avg(risk), 6) as mean_risk,
    count(*) filter (is_drawn) as already_drawn,
    histogram(probability) as chances
from frame
group by agent, band
order by agent, band;
