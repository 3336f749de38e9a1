"""Printed sheets, keys and feedback."""
