select audit, arg_max(verdict, ran_at) as verdict from past_verdicts group by audit;
