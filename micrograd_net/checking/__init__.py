"""Finite differences, verdicts, and the catalogue of mistakes."""
