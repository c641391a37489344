-- One row for each period, agent and band of risk.
-- Needs: responses
with periods as (
    from responses, (values ('window'), ('rolling')) as periods (period)
    where if(period = 'window', is_in_window, is_in_rolling)
)

select
    period,
    agent,
    band,
    count(*) filter (kind = 'small_talk') as small_talk,
    count(*) filter (kind = 'unverifiable') as unverifiable,
    count(*) filter (kind = 'factual') as factual,
    coalesce(sum((1 / text_share)::decimal(18, 6)) filter (kind = 'factual'), 0)::double
        as stands_for,
    count(*) filter (kind = 'factual' and probability = 0) as unsampled,
    count(*) filter (not grounded) as flagged,
    count(*) filter (kind = 'factual' and not is_modelled) as other_language,
    count(is_salesforce_grounded) as salesforce_judged,
    count(*) filter (is_salesforce_grounded) as salesforce_grounded,
    max(rounds) as rounds,
    count(*) filter (is_first_of_sampled_session) as sampled_sessions,
    coalesce(
        list({'label': label, 'weight': 1 / probability / text_share} order by response_key)
        filter (is_sampled and kind = 'factual'),
        []
    ) as labels
from periods
group by period, agent, band
order by period desc, agent, band;
