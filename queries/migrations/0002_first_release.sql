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
    0::bigint as last_load_id,
    uuid()::varchar as purge_key,
    -- Purges hold for the loads up to this one. Null until the first purge.
    null::bigint as swept_load_id,
    -- Text was removed, and the file has not been written anew since.
    false as has_residue;

-- One row for each source in each sync.
create table source_runs (
    source varchar not null,
    ran_at timestamptz not null,
    status varchar not null,
    rows_read bigint,
    detail varchar
);

-- The spans of time that each source is wanted for, has been read or imported for, or is settled
-- for.
create table source_spans (
    source varchar not null,
    kind varchar not null,
    started_at timestamptz not null,
    ended_at timestamptz not null
);

-- The event log files that have been read, so that none is downloaded twice.
create table source_files (source varchar not null, file varchar not null);

-- Which load each session's responses were last scored after, and by which detector.
create table scored_sessions (
    session_key uuid not null,
    load_id bigint not null,
    detector varchar not null
);

-- One row for each of the agent's messages. A claim is a place in it, never its text.
create table scored_responses (
    response_key uuid not null,
    response_id varchar not null,
    session_key uuid not null,
    evidence_hash varchar not null,
    kind varchar not null,
    risk double,
    threshold double,
    is_modelled boolean,
    scorer varchar,
    salesforce_verdict varchar,
    topic varchar,
    action varchar,
    article varchar,
    reason varchar,
    claim_start integer,
    claim_end integer,
    is_purged boolean default false
);

-- Every label ever given. A reviewer's newest label of a response is the one that counts.
create table labels (
    response_key uuid not null,
    reviewer varchar not null,
    label varchar not null,
    note varchar,
    labelled_at timestamptz not null
);

create table draws (draw integer not null, seed bigint not null, drawn_at timestamptz not null);

-- Each response that a draw could have taken, and its chance of being in this draw or an earlier
-- one.
create table draw_frames (
    draw integer not null,
    response_key uuid not null,
    probability double not null,
    is_drawn boolean not null
);

-- One row: the line through the detector's log odds that best fits the labels.
create table calibration as select 1::double as slope, 0::double as intercept;

-- Where in the org each source has been read from. Its spans hold for that origin alone.
create table source_origins (
    source varchar not null, name varchar not null, fields varchar[] not null
);

-- Text from before `before_at` stays out: all of it, or that of the session or person with this
-- keyed hash.
create table purges (
    kind varchar not null, hash varchar, before_at timestamptz not null, load_id bigint
);

-- Files outside the store that afaudit wrote customers' text to.
create table copies (path varchar not null, made_at timestamptz not null);

-- Each scheduled run's verdicts.
create table past_verdicts (
    ran_at timestamptz not null, audit varchar not null, verdict varchar not null
);

-- What has been announced, so that nothing is announced twice.
create table alerts (
    kind varchar not null,
    subject varchar not null,
    title varchar not null,
    is_open boolean not null,
    started_at timestamptz,
    seen_until timestamptz
);

-- Months that were closed: their indicators, with targets, and the hash of the report that was
-- sent.
create table final_months (
    month varchar not null,
    closed_at timestamptz not null,
    indicators json not null,
    report_sha256 varchar not null
);

-- The tables and counted objects whose newest export was cut short.
create table cut_exports (name varchar not null, imported_at timestamptz not null);

-- One row for each turn, and each of its messages, that is left out as a second copy.
create table second_copies (session_key uuid not null, key uuid not null);
