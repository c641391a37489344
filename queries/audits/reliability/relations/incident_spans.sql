-- One row for each incident. The search for them is in Python.
create or replace temp table incident_spans as
select unnest(
    $spans::struct(
        agent varchar,
        started_at timestamptz,
        detected_at timestamptz,
        last_failed_at timestamptz,
        ended_at timestamptz,
        turns bigint,
        is_settled boolean
    )[],
    max_depth := 2
);
