-- The interactions that count: where two sources have a turn, those of only one.
create or replace temp view counted_interactions as
from sf_interactions anti join second_copies using (key);
