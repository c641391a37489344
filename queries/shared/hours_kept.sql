set variable standard_volume = $standard_volume::varchar[];

create or replace temp macro hours_kept(event_type) as
    if(list_contains(getvariable('standard_volume'), event_type), 24, 72);
