"""The calculus: each rule holds a value, its hand-derived slope, and the derivation."""
