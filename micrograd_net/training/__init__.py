"""The training loop, its history, and saved models."""
