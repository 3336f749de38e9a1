"""Scalar nodes and wires, the two sweeps, and typed expressions."""
