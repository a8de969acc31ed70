"""Judge each charted aid from recordings, and write the findings as a table and as a report."""
