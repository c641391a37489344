create table afaudit_migrations (
    version integer not null,
    name varchar not null,
    applied_at timestamptz not null
);

-- One row, about the store as a whole.
create table afaudit_store as
select
    null::varchar as org_id,
    null::varchar as org_name,
    null::boolean as is_sandbox,
    false as is_demo,
    0::bigint as last_load_id;

-- One row for each source in each sync or import.
create table source_runs (
    source varchar not null,
    ran_at timestamptz not null,
    status varchar not null,
    rows_read bigint,
    detail varchar
);

-- The spans of time that each source has been read for, imported for, or is settled for.
create table source_spans (
    source varchar not null,
    kind varchar not null,
    started_at timestamptz not null,
    ended_at timestamptz not null
);

-- The event log files that have been read, so that none is downloaded twice.
create table source_files (source varchar not null, file varchar not null);
