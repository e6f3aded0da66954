"""What an agent is shown: the shortlist's sources and the columns, a file per family."""
