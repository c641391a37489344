"""The report: kernels, the notebooks that run on them, and the page."""
