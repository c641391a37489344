-- The steps that count: where two sources have a turn, those of only one.
create or replace temp view counted_steps as
from sf_steps anti join second_copies on interaction_key = second_copies.key;
