-- One row for each session that an agent delegated, with the session in which its conversation began.
create table sub_sessions (session_key uuid not null, conversation_key uuid not null);

update sf_fallback_log set session_key = to_key(session_id);
update sf_retriever_requests set session_key = to_key(session_id);

update sf_messages set platform_notice = platform_notice(type, content)
where platform_notice(type, content) is not null;

update sf_messages
set
    fingerprint = fingerprint(content),
    is_declining = case when type = 'OUTPUT' then is_declining(content) end,
    is_question = case when type = 'OUTPUT' then content ~ '[?？؟]' end,
    language = case when type = 'OUTPUT' then language_of(left(content, 100)) end;

update sf_steps set is_empty_result = is_empty_result(output) where type = 'ACTION_STEP';

update sf_steps set called_tool = called_tool(output)
where type = 'LLM_STEP' and contains(output, 'tool_');

-- These name a wrapper instead of the code that it ran. Importing the log again now replaces them,
-- because the new names sort before any real one.
update sf_log_limits
set entry_point = if(entry_point = 'FutureHandler', '(future method)', entry_point[8:-8])
where entry_point = 'FutureHandler' or entry_point like 'apex://%/ACTION';

-- For a store whose org lives no longer than its data, the time that counts as now.
alter table afaudit_store add column stopped_at timestamptz;
update afaudit_store set stopped_at = (select max(occurred_at) from sf_event_log) where is_demo;

-- Version 2 missed some mentions of the people that it purged, so the search is made again.
update afaudit_store set swept_load_id = -1
where swept_load_id = last_load_id and exists (from purges where kind = 'person');

-- One row for each purged row that named a person, and is in no known conversation.
create table unplaced_mentions (source varchar not null, key uuid not null);

-- The span that a cut export casts doubt on (null: all time), and the rows that its query had.
alter table cut_exports add column started_at timestamptz;
alter table cut_exports add column ended_at timestamptz;
alter table cut_exports add column total bigint;
-- Set when the rows are missing because this file could not be read.
alter table cut_exports add column skipped_file varchar;

-- Closings that were taken back.
create table reopened_months as
select *, null::timestamptz as reopened_at, null::varchar as reason from final_months limit 0;

-- Problems take the place of alerts. Those that still last are announced once more.
drop table alerts;

-- One row for each time that a problem occurred. An episode has a start.
create table occurrences (
    key uuid not null default uuid(),
    problem_id varchar not null,
    number integer not null,
    audit varchar not null,
    title varchar not null,
    severity varchar not null,
    owner varchar,
    agents varchar[] not null,
    shows_as varchar,
    conversations bigint,
    started_at timestamptz,
    ended_at timestamptz,
    first_seen_at timestamptz not null,
    last_seen_at timestamptz not null,
    -- What was last announced: 'open', 'closed' or nothing, and how often it has been opened.
    announced varchar,
    triggers integer not null,
    -- Its indicator, that indicator's target, and a hash of the settings, when it was last seen.
    indicator varchar[],
    target double,
    is_tentative boolean not null,
    settings_hash varchar not null
);

-- The end of the data at the first scheduled run. What was over by then is never announced.
alter table afaudit_store add column watched_since timestamptz;

-- One row for each open alert, and each route that it went to.
create table triggered (dedup_key varchar not null, route varchar not null);

-- Messages that a receiver has not taken yet, oldest first.
create table outbox (
    key uuid not null default uuid(),
    place bigint not null,
    route varchar not null,
    queued_at timestamptz not null,
    message varchar not null
);

-- What people wrote about a problem. `accepted_size` is how large it was when they accepted it.
create table problem_notes (
    key uuid not null default uuid(),
    problem_id varchar not null,
    noted_at timestamptz not null,
    text varchar,
    accepted_until timestamptz,
    accepted_size bigint
);

-- One row for each test case that was made from a problem. Results are matched by the utterance.
create table problem_cases (
    problem_id varchar not null,
    number integer not null,
    session_key uuid not null,
    utterance_hash ubigint not null
);
