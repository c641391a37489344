create or replace temp table new_scores as
select unnest(from_json($scores, '[{
    "response_key": "uuid", "response_id": "varchar", "session_key": "uuid",
    "evidence_hash": "varchar", "kind": "varchar", "risk": "double", "threshold": "double",
    "is_modelled": "boolean", "scorer": "varchar", "salesforce_verdict": "varchar",
    "topic": "varchar", "action": "varchar", "article": "varchar", "reason": "varchar",
    "claim_start": "integer", "claim_end": "integer"
}]'), max_depth := 2);

delete from scored_responses where response_key in (select response_key from new_scores);
insert into scored_responses by name from new_scores;

create or replace temp table done as select unnest($sessions::varchar[])::uuid as session_key;
delete from scored_sessions where session_key in (from done);
insert into scored_sessions select session_key, $load_id, $detector from done;
