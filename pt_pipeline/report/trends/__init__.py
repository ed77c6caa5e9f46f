"""All months side by side: each month's figures, which changes are within noise, and `reports/index.html`."""
