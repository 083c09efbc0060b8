"""Taking results out: tables, the whole analysis, the report and scripts."""
