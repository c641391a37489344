create or replace temp table superseded_messages as
select key from sf_messages where interaction_key in (from superseded);

delete from draw_frames where response_key in (from superseded_messages);
delete from scored_responses where response_key in (from superseded_messages);
delete from sf_messages where key in (from superseded_messages);
delete from sf_steps where interaction_key in (from superseded);
delete from sf_interactions where key in (from superseded);
