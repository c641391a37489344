-- For a record that changes. A final status never reverts; otherwise the later
-- modification wins, and failing that the status further along.
set variable open_statuses = $open;
set variable final_statuses = $final;

create or replace temp macro rank_of(status, modified_at) as
    case when status is not null then
        list_contains(getvariable('final_statuses'), status)::bigint * (1::bigint << 60)
        + coalesce(epoch_ms(modified_at), 0) * 16
        + coalesce(
            list_position(getvariable('open_statuses') || getvariable('final_statuses'), status), 0
        )
    end;
