"""Ranking: proposals → a score for each → an order that covers the likely objects."""
