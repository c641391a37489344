create table afaudit_migrations (
    version integer not null,
    name varchar not null,
    applied_at timestamptz not null
);

-- One row, about the store as a whole.
create table afaudit_store as
select
    null::varchar as org_id,
    false as is_demo,
    0::bigint as last_load_id;
