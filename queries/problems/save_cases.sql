-- A new spec replaces the problem's earlier cases.
delete from problem_cases where problem_id = $problem_id;

insert into problem_cases
select
    $problem_id,
    generate_subscripts($utterances::varchar[], 1),
    unnest($sessions::varchar[])::uuid,
    md5_number_lower(unnest($utterances::varchar[]));
