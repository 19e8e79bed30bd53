"""Terminal output, signals and process settings, shared by the command and the harness."""
