"""From cells to typed rows, with card numbers replaced. Each kind of table is declared in `layouts`."""
