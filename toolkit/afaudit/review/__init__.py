"""Grounding's workflow: score every response, draw a sample, and take people's labels."""
