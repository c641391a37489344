"""The `[trust]` section of the settings."""

from afaudit.settings.fields import Count, File, Section, Share


class Trust(Section):
    toxicity_threshold: Share = 0.5
    adherence_target: Share = 0.9
    coverage_target: Share = 0.95
    validity_target: Share = 0.99
    most_retries: Count = 5
    # A step's name, and the file with the JSON Schema of what it returns.
    schemas: dict[str, File] = {}
