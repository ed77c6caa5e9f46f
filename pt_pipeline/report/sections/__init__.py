"""The report's charts and tables, a module per section. Each function makes one block."""
