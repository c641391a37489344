"""Problems: one for each cause, with every finding that it explains, and a memory."""
