-- The labels on offer. One row for each whose response is not in the store.
create or replace temp table offered as
select unnest(
    $labels::struct(response_id varchar, reviewer varchar, label varchar, note varchar)[],
    max_depth := 2
);

select response_id from offered anti join scored_responses using (response_id) order by response_id;
