-- The scored responses that count: where two sources have a turn, those of only one.
create or replace temp view counted_scores as
from scored_responses anti join second_copies on response_key = key;
