"""Neurons and layers as scalar graphs, problem files, and the record of one training step."""
