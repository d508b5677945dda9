"""Compares the values that Python code computes in a passing and a failing cell."""
