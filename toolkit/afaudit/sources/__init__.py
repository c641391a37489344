"""Where rows come from. Sources know formats, and nothing of audits."""
