import json
import os
import pty
import resource
import signal
import subprocess
import sys
import time

import pytest


def start(clean, *arguments, **options):
    command = [sys.executable, "-m", "tachy", "clean", "--config", clean.config, *arguments]
    return subprocess.Popen(command, **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options})


def test_a_folder_is_mirrored_and_one_bad_file_stops_no_other(clean, write, tmp_path):
    files = {"a.txt": "ko", "deep/b.csv": "text\nko", "bad.csv": "q,a\n1,2", "domain.yml": "a: 1", ".git/c.txt": "ko"}
    for name, content in files.items():
        write(f"in/{name}", content)
    for _ in range(2):
        done = clean("in", "-o", "in/out")
    written = {str(path.relative_to(tmp_path / "in/out")): path.read_text() for path in tmp_path.glob("in/out/**/*.*")}
    assert written == {"a.txt": "không", "deep/b.csv": "text\nkhông"}
    assert done.returncode == 1
    assert "2 records in 2 files, 2 changed, 1 file failed" in done.err


@pytest.mark.parametrize(
    "arguments",
    [
        ["x"],
        ["x/a.txt", "y/a.txt", "-o", "out"],
        ["x/a.txt", "-o", "b.csv"],
        ["x/a.txt", "--check", "--in-place"],
        ["x/a.txt", "--report", "x/a.txt"],
        ["x/a.txt", "--into", "a", "--into", "b"],
        ["x/a.txt", "--encoding", "klingon"],
        ["x", "--engine", "ray", "--in-place"],
        ["--in-place"],
    ],
    ids=" ".join,
)
def test_a_request_that_could_lose_something_is_refused(clean, write, arguments):
    paths = [write(name, "ko") for name in ("x/a.txt", "y/a.txt")]
    assert clean(*arguments).returncode == 2
    assert [path.read_text() for path in paths] == ["ko", "ko"]


def test_check_diff_and_report(clean, write):
    path = write("a.txt", "fine\nko a ko\x1b[2J\nsum\n")
    done = clean(path.name, "--diff", "--check", "--report", "r.csv")
    assert done.out == "a.txt:2\n- ko a ko\\x1b[2J\n+ không a không\\x1b[2J\na.txt:3\n- sum\n+ =SUM\n"
    assert (done.returncode, "3 records, 2 would change" in done.err) == (1, True)
    report = (done.cwd / "r.csv").read_text("utf-8-sig")
    assert report == "original,replacement,kind,count\nko,không,teencode,2\nsum,'=SUM,toy,1\n"
    assert clean("--check", "--quiet", stdin="fine").returncode == 0


@pytest.mark.parametrize(("option", "sign"), [("--diff", b"\x1b[32m"), ("--in-place", b"100%")])
def test_a_terminal_gets_colour_and_a_progress_bar(clean, write, option, sign):
    ours, theirs = pty.openpty()
    start(clean, write("a.txt", "ko"), option, stdout=theirs, stderr=theirs).wait()
    assert sign in os.read(ours, 9999)


def test_jobs_give_identical_output(clean, write, tmp_path):
    path = write("a.csv", "n,text\n" + "".join(f"{n},{'ko' if n % 3 else 'boom'} {n}\n" for n in range(5000)))
    one, two = (clean(path, "-q", "--jobs", jobs) for jobs in (1, 2))
    assert (one.out, one.err, one.returncode) == (two.out, two.err, 3)
    for n in range(20):
        write(f"many/{n:02}.txt", f"ko {n:02}")
    assert clean("many", "--diff", "-j", 2).out == clean("many", "--diff", "-j", 1).out != ""


def test_a_full_disk_leaves_the_old_file_whole(clean, write, tmp_path):
    content = "ko\n" * 20_000
    path = write("data/a.txt", content)
    process = start(
        clean, path, "--in-place", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (70_000,) * 2)
    )
    assert b"cannot write" in process.communicate()[1]
    assert (process.returncode, path.read_text(), list(path.parent.iterdir())) == (1, content, [path])


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_kill_leaves_the_old_file_whole(clean, write, number):
    target = write("data/out.txt", "old")
    with start(clean, "-o", target, stdin=subprocess.PIPE) as process:
        process.stdin.write(b"ko\n")
        process.stdin.flush()
        while not any(draft.stat().st_size for draft in target.parent.glob(".*/*")):
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(number)
        process.wait()
    assert target.read_text() == "old"
    assert number == signal.SIGKILL or list(target.parent.iterdir()) == [target]


def test_a_closed_pipe_ends_quietly(clean, write):
    with start(clean, write("a.txt", "ko\n" * 200_000)) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_slow_pipe_is_answered_line_by_line(clean):
    with start(clean, stdin=subprocess.PIPE, bufsize=0) as process:
        for _ in range(2):
            process.stdin.write(b"ko\n")
            assert process.stdout.readline().decode() == "không\n"


def test_parse_and_split_read_the_same_files(tachy, write):
    write("a.csv", "id;Nội dung\n1;bat den roi tat quat\n2;a;b\n")
    done = tachy("split", "--input", "a.csv", "--json")
    good, bad = map(json.loads, done.out.splitlines())
    assert ([query["text"] for query in good["queries"]], good["file"], good["line"]) == (
        ["bật đèn", "tắt quạt"],
        "a.csv",
        2,
    )
    assert (bad["line"], bad["errors"][0]["hook"], done.returncode) == (3, "read", 3)


def test_shell_completion(tachy):
    done = tachy(_TACHY_COMPLETE="bash_complete", COMP_WORDS="tachy clean --in-", COMP_CWORD="2")
    assert done.out.split() == ["plain,--in-place"]
