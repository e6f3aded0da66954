"""What every format shares: finding a table's rows and columns, and what they mean."""
