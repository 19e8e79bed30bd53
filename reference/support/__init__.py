"""Utilities that know nothing of contours: progress, histograms, files, text and Pillow."""
