"""The outcomes of a run as text, JUnit XML, JSON and SVG."""
