insert into past_verdicts select $ran_at, unnest($audits::varchar[]), unnest($verdicts::varchar[]);

delete from alerts;

insert into alerts
select unnest(
    $alerts::struct(
        kind varchar, subject varchar, title varchar, is_open boolean,
        started_at timestamptz, seen_until timestamptz
    )[],
    max_depth := 2
);
