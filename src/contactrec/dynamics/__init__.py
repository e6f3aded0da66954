"""How users answer, and how the world moves."""
