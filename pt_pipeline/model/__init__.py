"""Who commutes: learning it from the survey, scoring that honestly, and applying it to every month."""
