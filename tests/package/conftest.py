import pytest
from commands import ENVIRONMENT, SOURCE, run


@pytest.fixture(scope="session", autouse=True)
def _share_the_compiler_cache(tmp_path_factory):
    """Every run has another temporary directory, so ccache must see paths relative to that."""
    ENVIRONMENT.update(CCACHE_BASEDIR=str(tmp_path_factory.getbasetemp()), CCACHE_NOHASHDIR="1")


@pytest.fixture(scope="session")
def deb():
    (path,) = (SOURCE / "build-package").glob("*.deb")
    return path


@pytest.fixture(scope="session")
def prefix(deb, tmp_path_factory):
    root = tmp_path_factory.mktemp("root")
    run(root, "dpkg-deb", "--extract", deb, ".")
    return (root / "usr").rename(root / "moved here")


@pytest.fixture(scope="session")
def git_url(tmp_path_factory):
    """Of a repository with the files of the checkout, committed or not."""
    repository = tmp_path_factory.mktemp("repository")
    git = ["git", f"--git-dir={repository}/.git", f"--work-tree={SOURCE}"]
    run(repository, "git", "init", "--initial-branch=main")
    run(SOURCE, *git, "add", "--all")
    run(SOURCE, *git, "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Copy")
    return repository.as_uri()
