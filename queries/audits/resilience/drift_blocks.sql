-- One row for each measure, with its value in each twelfth of the window.
with samples as (
    select 'reply time' as measure, asked_at as happened_at, wait_seconds as value
    from judged_turns where is_audited(agent)
    union all
    select 'failed turns', asked_at, is_failed::int from judged_turns where is_audited(agent)
    union all
    select 'CPU time', occurred_at, nullif(cpu_ms, 0) / 1000 from sf_apex_executions
),

blocks as (
    select
        measure,
        floor(
            12 * seconds_between(getvariable('since'), happened_at)
            / seconds_between(getvariable('since'), getvariable('until'))
        ) as block,
        if(measure = 'failed turns', avg(value), median(value)) as value
    from samples
    where in_window(happened_at) and samples.value is not null
    group by measure, block
)

select measure, list(value order by block) as blocks from blocks group by measure order by measure;
