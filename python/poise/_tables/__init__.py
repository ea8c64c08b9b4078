"""The one reader of tables, and their writer."""
