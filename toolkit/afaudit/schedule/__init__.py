"""What a report does when nobody is watching: alerts, the webhook, and closing a month."""
