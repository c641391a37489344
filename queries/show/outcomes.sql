select distinct outcome from outcome_reasons;
