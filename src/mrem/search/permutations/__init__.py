"""Networks whose neurons all take different states."""
