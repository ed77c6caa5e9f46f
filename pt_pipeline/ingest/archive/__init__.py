"""What has landed, and its lasting copy."""
