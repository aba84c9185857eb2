import pytest

from relsvm import RelationalSVC
from relsvm.compute.budget import Budget
from relsvm.solvers import memory

MB = 2**20


@pytest.fixture
def free(monkeypatch):
    monkeypatch.setattr(Budget, "_living", type(Budget._living)())
    monkeypatch.setattr("multiprocessing.parent_process", lambda: None)
    return lambda mb: monkeypatch.setattr("relsvm.compute.budget.free_memory", lambda: mb * MB)


@pytest.mark.parametrize(("megabytes", "budget"), [(64_000, 4096), (2100, 1024), (50, 25)])
def test_it_is_half_of_what_is_free_up_to_a_limit(free, sample, megabytes, budget):
    free(megabytes)
    assert f"cache {budget:,} MB" in str(RelationalSVC().fit(*sample).choices_)
    assert Budget(9000).megabytes == 9000


def test_fits_that_run_at_once_share_it(free):
    free(4096)
    running = [Budget("auto", needed=2**40) for _ in range(3)]
    assert [own.megabytes for own in running] == [2048, 1024, 512]
    running.clear()
    assert Budget("auto").megabytes == 2048


def test_a_worker_takes_its_share(free, monkeypatch):
    free(4096)
    monkeypatch.setattr("multiprocessing.parent_process", object)
    monkeypatch.setattr("relsvm.compute.budget.thread_count", lambda _: 4)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert Budget("auto").megabytes == 512


@pytest.mark.parametrize(
    ("line", "folder", "names"),
    [
        ("0::/", "", memory._VERSIONS[0]),
        ("0::/jobs/one", "jobs", memory._VERSIONS[0]),
        ("4:memory:/docker/hidden", "memory", memory._VERSIONS[1]),
    ],
)
def test_a_containers_limit_counts(tmp_path, monkeypatch, line, folder, names):
    pytest.importorskip("resource")
    (tmp_path / "self").mkdir()
    (tmp_path / "self" / "cgroup").write_text(f"{line}\n")
    (group := tmp_path / folder).mkdir(exist_ok=True)
    _, limit, use, files = names
    (group / limit).write_text(f"{200 * MB}\n")
    (group / use).write_text(f"{90 * MB}\n")
    (group / "memory.stat").write_text(f"anon 1\n{files} {40 * MB}\n")
    monkeypatch.setattr(memory, "_PROC", tmp_path)
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    assert (memory.usable_memory(), memory.free_memory()) == (200 * MB, 150 * MB)
