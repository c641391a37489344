-- One row for each labelled response. Reviewers who disagree are outvoted, and a
-- tie goes to the worse label. A name in two letter cases is one reviewer.
-- Needs: counted_scores
create temp view current_labels as
select distinct on (response_key, lower(labels.reviewer)) * replace (lower(reviewer) as reviewer)
from labels
order by response_key, lower(labels.reviewer), labelled_at desc, rowid desc;

create temp view agreed_labels as
select
    response_key,
    case
        when count(*) filter (label = 'ungrounded')
            >= greatest(1, count(*) filter (label in ('grounded', 'source_wrong')))
            then 'ungrounded'
        when bool_or(label = 'source_wrong') then 'source_wrong'
        when bool_or(label = 'grounded') then 'grounded'
        else min(label)
    end as label
from current_labels
group by response_key;

-- One row for each scored response, with its risk as the labels recalibrate it.
create temp view judged_responses as
with recalibrated as (
    select
        counted_scores.* exclude (risk),
        risk as detector_risk,
        case
            when slope = 1 and intercept = 0 or risk in (0, 1) then risk
            else 1 / (1 + exp(-(slope * ln(risk / (1 - risk)) + intercept)))
        end as risk
    from counted_scores, calibration
)

select
    recalibrated.*,
    case when kind = 'factual' then risk < threshold end as grounded,
    conversations.session_id,
    conversations.agent,
    conversations.started_at,
    conversations.is_test,
    conversations.text_share,
    agreed_labels.label
from recalibrated
inner join conversation_facts as conversations using (session_key)
left join agreed_labels using (response_key)
where text_share > 0;

create temp view grounding_scores as
select
    response_id,
    risk,
    grounded,
    kind,
    reason,
    label,
    salesforce_verdict,
    is_modelled,
    session_id,
    agent,
    topic,
    action,
    article
from judged_responses;
