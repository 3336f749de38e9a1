"""Numbers as a teacher writes them: worked lines, in the order of working."""
