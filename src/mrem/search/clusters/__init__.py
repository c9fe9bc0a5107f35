"""The search for clusterings."""
