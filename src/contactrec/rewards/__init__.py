"""What a recommendation pays."""
