import json
import os
import resource
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from worker_tasks import get_pid_or_fail

import buoylight
from buoylight.cli import journal, read
from buoylight.cli.journal import Journal
from buoylight.cli.parser import build_parser
from buoylight.cli.workers import run_in_processes
from buoylight.errors import InputError
from buoylight.io.encoding import write_video
from buoylight.simulate.generator import FPS

BASELINE = ["--method", "baseline"]
RECORDS = [{"status": "decided"}]


@pytest.fixture(scope="module")
def clip(tmp_path_factory, recipe_of):
    path = tmp_path_factory.mktemp("clip") / "clip.mp4"
    recipe = recipe_of("Fl.R.3s")
    write_video(path, ((index / FPS, frame) for index, frame in enumerate(recipe.noisy(recipe.lit(FPS)))), FPS)
    return path


@pytest.fixture
def files(clip, tmp_path):
    return [Path(shutil.copy(clip, tmp_path / f"{index}.mp4")) for index in range(4)]


@pytest.fixture
def read_files(monkeypatch):
    """The files that `buoylight read` has opened in this process."""
    paths = []
    read_file = read._read_file

    def record_call(options, show_frames, file):
        paths.append(Path(file))
        return read_file(options, show_frames, file)

    monkeypatch.setattr(read, "_read_file", record_call)
    return paths


def open_journal(path, *arguments):
    return Journal(build_parser().parse_args(["read", "a.mp4", "--journal", *map(str, (path, *arguments))]))


def test_an_interrupted_run_resumes(command, files, tmp_path, read_files, monkeypatch):
    expected = command("read", *files, *BASELINE, "--jobs", 1)[1]
    read_files.clear()
    arguments = ["read", *files, *BASELINE, "--jobs", 1, "--journal", tmp_path / "journal"]
    read_file = read._read_file

    def interrupt_third_file(options, show_frames, file):
        if Path(file) == files[2]:
            raise KeyboardInterrupt
        return read_file(options, show_frames, file)

    with monkeypatch.context() as patch:
        patch.setattr(read, "_read_file", interrupt_third_file)
        assert command(*arguments)[0] == 130
    with (tmp_path / "journal").open("a") as file:
        file.write('{"key": "trunca')
    assert command(*arguments)[:2] == command(*arguments)[:2] == (0, expected)
    assert read_files == files


def test_a_changed_file_or_option_is_read_again(command, files, tmp_path, read_files):
    arguments = ["read", *files[:2], *BASELINE, "--jobs", 1, "--journal", tmp_path / "journal"]
    command(*arguments)
    os.utime(files[1], (0, 0))
    command(*arguments)
    command(*arguments, "--stop-early")
    assert read_files == [*files[:2], files[1], *files[:2]]


@pytest.mark.parametrize("chart", ["ENC_ROOT/CELL/CELL.000", "ENC_ROOT"])
def test_a_new_s57_update_changes_the_key(tmp_path, chart):
    directory = tmp_path / "ENC_ROOT/CELL"
    directory.mkdir(parents=True)
    keys = set()
    for name in ("CELL.000", "CELL.001", "CELL.002"):
        (directory / name).write_bytes(b"content")
        for _ in range(2):
            keys.add(open_journal(tmp_path / "journal", "--chart", tmp_path / chart).compute_key("a.mp4"))
    assert len(keys) == 3


def test_a_new_version_or_new_code_changes_the_key(tmp_path, monkeypatch):
    keys = {open_journal(tmp_path / "journal").compute_key("a.mp4")}
    monkeypatch.setattr(buoylight, "__version__", "99.0")
    keys.add(open_journal(tmp_path / "journal").compute_key("a.mp4"))
    monkeypatch.setattr(journal, "PACKAGE_DIRECTORY", tmp_path)
    for code in ("limit = 1", "limit = 2"):
        (tmp_path / "module.py").write_text(code)
        keys.add(open_journal(tmp_path / "journal").compute_key("a.mp4"))
    assert len(keys) == 4


@pytest.mark.parametrize(
    ("content", "cause"), [("mine", "not a journal"), ('{"buoylight_journal": 1}\n[]\n', "line 2: .* damaged")]
)
def test_an_invalid_journal_is_refused_and_unchanged(tmp_path, content, cause):
    path = tmp_path / "notes.txt"
    path.write_text(content)
    with pytest.raises(InputError, match=cause):
        open_journal(path)
    assert path.read_text() == content


def test_a_journal_saved_by_an_editor_loses_no_entry(tmp_path):
    path = tmp_path / "journal"
    for key in "ab":
        open_journal(path).append_entry(key, RECORDS)
    path.write_bytes(path.read_bytes().rstrip().replace(b"\n", b"\r\n\r\n"))
    open_journal(path).append_entry("c", RECORDS)
    assert open_journal(path).entries == dict.fromkeys("abc", RECORDS)


def test_concurrent_runs_lose_no_entry(tmp_path):
    path = tmp_path / "journal"
    records = [{"status": "decided", "padding": "x" * 300_000}]

    def append_entries(run_index):
        shared_journal = open_journal(path)
        for index in range(15):
            shared_journal.append_entry(f"{run_index} {index}", records)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(append_entries, range(4)))
    assert list(open_journal(path).entries.values()) == [records] * 60
    assert list(tmp_path.iterdir()) == [path]


def test_a_failed_write_leaves_a_usable_journal(tmp_path):
    path = tmp_path / "journal"
    first_journal = open_journal(path)
    second_journal = open_journal(path)
    first_journal.append_entry("a", RECORDS)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(InputError, match="journal: cannot be written"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 10, limits[1]))
        try:
            first_journal.append_entry("b", RECORDS)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    second_journal.append_entry("c", RECORDS)
    assert open_journal(path).entries == dict.fromkeys("ac", RECORDS)


def test_a_dead_worker_fails_only_its_own_source():
    sources = ["a", "kill 1", "b", "raise", "kill 2", *"cdefgh"]
    results = dict(run_in_processes(get_pid_or_fail, sources, 2))
    assert results.keys() == set(sources)
    assert {source: record["reason"] for source, (record,) in results.items() if record["status"] == "error"} == {
        "kill 1": "kill 1: its worker failed: it was ended by signal 9",
        "kill 2": "kill 2: its worker failed: it was ended by signal 9",
        "raise": "raise: its worker failed: MemoryError",
    }
    assert len({record.get("pid") for (record,) in results.values()} - {None}) <= 4


@pytest.mark.parametrize(
    ("send_signal", "signal_number", "expected_status"),
    [(os.kill, signal.SIGKILL, -9), (os.kill, signal.SIGTERM, 143), (os.killpg, signal.SIGINT, 130)],
)
def test_workers_exit_with_their_parent(send_signal, signal_number, expected_status):
    code = f"""
import sys
sys.path.append({str(Path(__file__).parent)!r})
from buoylight.cli.process import run_command
from buoylight.cli.workers import run_in_processes
from worker_tasks import print_pid_and_block
sys.exit(run_command(lambda: list(run_in_processes(print_pid_and_block, "abc", 2))))"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], start_new_session=True, **pipes) as parent:
        assert len({int(parent.stdout.readline()) for _ in range(2)}) == 2
        send_signal(parent.pid, signal_number)
        output = parent.communicate(timeout=60)  # the workers hold both pipes open for as long as they live
    assert (parent.returncode, output) == (expected_status, (b"", b""))


def test_a_cluster_gives_the_same_records(command, files, monkeypatch):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # keeps Ray on the loopback address
    cluster_utils = pytest.importorskip("ray.cluster_utils")
    # Ray's API server requests the cloud providers' metadata addresses, even with usage statistics off.
    monkeypatch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    node = {"num_cpus": 1, "object_store_memory": 80 * 2**20, "node_ip_address": "127.0.0.1"}
    head_node = node | {"include_dashboard": False, "gcs_server_port": port, "no_monitor": True}
    cluster = cluster_utils.Cluster(True, head_node_args=head_node)
    arguments = ["read", *(file.name for file in files), "missing.mp4", *BASELINE, "--jobs", "1"]
    monkeypatch.chdir(files[0].parent)
    try:
        command_line = [sys.executable, "-m", "buoylight", *arguments, "--json", "--ray", cluster.address]
        result = subprocess.run(command_line, capture_output=True, text=True, timeout=180, check=False)
    finally:
        cluster.shutdown()
    records = list(map(json.loads, result.stdout.splitlines()))
    assert (result.returncode, records) == command(*arguments)[:2], result.stderr
    assert [record["status"] for record in records].count("error") == 1
