-- Needs: job_history
create or replace temp view jobs as from job_history where in_window(created_at);
