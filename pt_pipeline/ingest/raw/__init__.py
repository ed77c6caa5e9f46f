"""From the archive to the raw tables, and the account of every row."""
