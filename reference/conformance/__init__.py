"""The conformance harness, which reports the rule of spec/ that a port in any language violates.

documents.py, versions.py   the requirements in spec/, and what changed between its versions
messages.py, schema.py      JSON within the protocol's limits; validation and tolerances
records.py, stages.py       the reference's types and stages, from JSON to JSON
cases.py, inputs.py         test cases, and the validity of their input
vectors.py, generators.py   cases from files, and from a seeded random generator
checkers/                   whether an output that differs from the reference's is still correct
process.py, port.py         the port as a child process
runner.py, attribution.py   cases to outcomes; outcomes to the most suspect rules
reports/                    outcomes as text, JUnit XML, JSON and SVG
commands/, options.py       one module for each subcommand, and their arguments
starters/                   the templates that `init` fills in
cli.py                      `python -m reference.conformance`
"""
