-- One row for each automatic judge. The shares are weighted back to all responses.
-- Needs: notable
with verdicts as (
    select 'afaudit detector' as judge, not grounded as is_flagged, label, probability, response_key
    from notable
    where is_sampled
    union all
    select 'Salesforce', not is_salesforce_grounded, label, probability, response_key
    from notable
    where is_sampled and is_salesforce_grounded is not null
),

weighted as (
    select *, label = 'ungrounded' as is_wrong, (1 / probability)::decimal(18, 6) as weight
    from verdicts
    where label in ('grounded', 'source_wrong', 'ungrounded')
)

select
    judge,
    count(*) as labels,
    count(*) filter (is_wrong) as ungrounded,
    count(*) filter (is_wrong and is_flagged) as caught,
    count(*) filter (not is_wrong and is_flagged) as false_alarms,
    (
        coalesce(sum(weight) filter (is_wrong and is_flagged), 0) / sum(weight) filter (is_wrong)
    )::double as caught_share,
    (
        coalesce(sum(weight) filter (not is_wrong and is_flagged), 0)
        / sum(weight) filter (not is_wrong)
    )::double as false_alarm_share
from weighted
group by judge
order by judge desc;
