-- One row for each response of the window or of the rolling period.
-- Needs: risk_band, sampled
set variable edges = $edges;

set variable rolling_since = $rolling_since;

create or replace temp view responses as
select
    response_key, response_id, session_id, agent, topic, action, article, reason,
    claim_start, claim_end, kind, risk, grounded, is_modelled, label,
    salesforce_verdict, text_share,
    case
        when salesforce_verdict = 'GROUNDED' then true
        when salesforce_verdict <> 'SMALL_TALK' then false
    end as is_salesforce_grounded,
    risk_band(detector_risk, getvariable('edges')) as band,
    started_at,
    response_key in (
        select min(response_key)
        from judged_responses
        where kind = 'factual' and text_share < 1
        group by session_key
    ) as is_first_of_sampled_session,
    in_window(started_at) as is_in_window,
    started_at >= getvariable('rolling_since') as is_in_rolling,
    coalesce(probability, 0) as probability,
    coalesce(is_drawn, false) as is_sampled,
    coalesce(rounds, 0) as rounds
from judged_responses
left join sampled using (response_key)
where
    started_at >= least(getvariable('since'), getvariable('rolling_since'))
    and started_at < getvariable('until')
    and is_wanted(agent, is_test);
