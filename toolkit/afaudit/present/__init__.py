"""Charts, tables, HTML, JSON and text, all drawn from the same audit result."""
