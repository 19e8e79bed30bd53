"""One module for each subcommand. Its `run_command` returns whether the command succeeded."""
