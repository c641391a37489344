"""Failed turns in a few groups: one reason, and errors that are worded alike."""

import polars as pl
lazy from sklearn.cluster import AgglomerativeClustering
lazy from sklearn.feature_extraction.text import TfidfVectorizer

from afaudit.audits.core.scope import Scope

# Cosine distance between two errors' words, within which they are one problem.
NEAR = 0.6
# Rarer wordings than these join one last group, which bounds the time.
MOST_WORDINGS = 500


def group_failures(shapes: pl.DataFrame, scope: Scope) -> pl.DataFrame:
    """`shapes` comes commonest first, so a group's first row is its best example."""
    groups = {
        f"{reason} {shape}": group
        for (reason,), own in shapes.group_by("reason")
        for shape, group in _cluster(own["shape"].unique(maintain_order=True).to_list()).items()
    }
    group = pl.format("{} {}", "reason", "shape").replace_strict(
        groups, default=-1, return_dtype=pl.Int64
    )
    total, recent = pl.col("failed_turns"), pl.col("recent")
    # Standard deviations between the period's last quarter and its even share. Failures come in
    # clumps, so it takes three to be a trend.
    lean = (4 * recent - total) / (3 * total).sqrt()
    problems = (
        shapes.group_by("reason", group.alias("group"), maintain_order=True)
        .agg(
            pl.col("step", "example_error").first(),
            pl.col("failed_turns", "recent").sum(),
            pl.col("last_at").max(),
            agents=pl.col("agents").list.explode().n_unique(),
            example_sessions=pl.col("example_sessions")
            .list.explode()
            .unique(maintain_order=True)
            .head(2),
        )
        .select(
            problem="reason",
            mostly_in="step",
            failed_turns=total,
            trend=pl.when(recent == 0, total >= 10)
            .then(pl.lit("stopped"))
            .when(lean > 3)
            .then(pl.lit("rising"))
            .when(lean < -3)
            .then(pl.lit("falling"))
            .otherwise(pl.lit("steady")),
            agents="agents",
            last_at="last_at",
            example_sessions="example_sessions",
            example_error="example_error",
        )
        .sort("failed_turns", descending=True, maintain_order=True)
    )
    return problems if scope.options.include_text else problems.drop("example_error")


def _cluster(wordings: list[str]) -> dict[str, int]:
    wordings = wordings[:MOST_WORDINGS]
    if len(wordings) == 1:
        return {wordings[0]: 0}

    # The added word keeps an error with no words from having no direction.
    vectors = TfidfVectorizer(max_features=2000).fit_transform(
        f"{words} error" for words in wordings
    )
    clustering = AgglomerativeClustering(
        None, metric="cosine", linkage="average", distance_threshold=NEAR
    )
    return dict(zip(wordings, clustering.fit_predict(vectors.toarray()).tolist(), strict=True))
