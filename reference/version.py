"""The versions of the package and of the specification that it implements."""

__version__ = "2.0.0"
SPEC_VERSION = "2.0"
