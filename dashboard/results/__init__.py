"""Results as sentences, tables and figures, for the tabs, the report and the commands."""
