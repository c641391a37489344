create or replace temp macro risk_band(risk, edges) as
    (risk >= edges[1])::int + (risk >= edges[2])::int + (risk >= edges[3])::int;
