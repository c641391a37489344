-- One row for each agent, with its conversations that began outside every declared window.
-- Needs: audited
select agent, count(*) filter (is_success) as successes, count(is_success) as judged
from audited
where not exists (
    from (
        select unnest(
            $declared::struct(agent varchar, started_at timestamptz, ended_at timestamptz)[],
            max_depth := 2
        )
    ) as declared
    where
        coalesce(declared.agent, audited.agent) = audited.agent
        and audited.started_at >= declared.started_at and audited.started_at < declared.ended_at
)
group by agent
having judged > 0
order by agent;
