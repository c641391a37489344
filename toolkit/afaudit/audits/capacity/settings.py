"""The `[capacity]` section of the settings."""

from afaudit.settings.fields import Count, Positive, Section, Share


class Capacity(Section):
    job_success_target: Share = 0.95
    min_jobs: Count = 30
    stuck_after_hours: Positive = 6
    warn_at: Share = 0.75
    breach_at: Share = 0.9
    daily_async_limit: Count = 250_000
