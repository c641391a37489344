-- Replaces what is remembered of problems.
delete from occurrences;

insert into occurrences by name
select unnest(
    from_json($records, '[{
        "problem_id": "varchar", "number": "integer", "audit": "varchar", "title": "varchar",
        "severity": "varchar", "owner": "varchar", "agents": ["varchar"], "shows_as": "varchar",
        "conversations": "bigint", "started_at": "timestamptz", "ended_at": "timestamptz",
        "first_seen_at": "timestamptz", "last_seen_at": "timestamptz", "announced": "varchar",
        "triggers": "integer", "indicator": ["varchar"], "target": "double",
        "settings_hash": "varchar", "is_tentative": "boolean"
    }]'),
    max_depth := 2
);
