-- The pages of one query, imported one by one, are whole once the store has as many rows as it had.
delete from cut_exports
where name = $name and total in (
    select total
    from (
        select total, min(started_at) as first_at, max(ended_at) as last_at
        from cut_exports where name = $name group by total
    )
    where total <= (select count(*) from {table} where {time} between first_at and last_at)
);
