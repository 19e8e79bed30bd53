import pytest

from reference.conformance.cli import main
from reference.conformance.documents import GOLDEN
from reference.conformance.vectors import read_vectors
from tests.conformance.commands import ROOT


@pytest.fixture(scope="session")
def vector_files():
    return {vector.header.name: vector for vector in read_vectors(GOLDEN)}


@pytest.fixture(scope="session")
def golden(vector_files):
    """Return the cases of the vectors that `--quick` runs."""
    return {name: v.load_case() for name, v in vector_files.items() if not v.header.timeout}


@pytest.fixture(scope="session")
def all_golden(golden, vector_files):
    return {name: golden.get(name) or vector.load_case() for name, vector in vector_files.items()}


@pytest.fixture
def harness(capfd, tmp_path, monkeypatch):
    """Return a function that runs the command in an empty directory: (status, printed text)."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, "".join(capfd.readouterr())

    return run
