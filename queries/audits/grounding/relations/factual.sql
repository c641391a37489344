-- Needs: responses
create or replace temp view factual as from responses where is_in_window and kind = 'factual';
