"""One DuckDB file: the org's rows, and the models that are derived from them."""
