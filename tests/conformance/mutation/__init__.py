"""Mutation testing of the golden vectors: python -m tests.conformance.mutation [MODULE…]

A mutant of the plain modules is a port with one bug, so a survivor is either equivalent to the
original or a hole in the vectors.
"""
