"""The figures of the manual, drawn from the output of the stages. Run `tox -e figures`."""
