-- One row for each judged conversation, with what it shows of each signal.
-- Needs: conduct
select * exclude (session_key) from conduct;
