-- One row for each export that is known to lack rows of the window, unless a sync has made it good.
select distinct name, skipped_file
from cut_exports as cuts
where
    coalesce(started_at < getvariable('until') and ended_at >= getvariable('since'), true)
    and not (
        exists (from source_runs where source = name and status = 'ok' and ran_at > imported_at)
        and (started_at is null or exists (
            from source_spans as spans
            where
                source = name and kind = 'read'
                and spans.started_at <= cuts.started_at and spans.ended_at >= cuts.ended_at
        ))
    )
order by all;
