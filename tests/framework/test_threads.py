import subprocess
import sys
import threading
import time

import pytest

from vnsframe import in_threads


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_results_come_in_order_even_from_nested_calls(threads):
    found = in_threads(lambda a: in_threads(lambda b: a * b, range(4), threads), range(9), threads)
    assert found == [[a * b for b in range(4)] for a in range(9)]


def test_two_threads_work_at_once_and_serve_later_calls_too():
    meeting = threading.Barrier(2, timeout=30)

    def meet(_):
        meeting.wait()
        return threading.current_thread()

    threads = set(in_threads(meet, range(2), 2))
    assert len(threads) == 2
    assert all(thread.is_alive() for thread in threads)


def test_an_error_hurries_the_work_under_way_and_begins_no_more():
    begun, hurried, meeting = [], threading.Event(), threading.Barrier(2, timeout=30)

    def work(item):
        begun.append(item)
        meeting.wait()
        if item == 0:
            raise KeyError(item)
        assert hurried.wait(30)

    with pytest.raises(KeyError):
        in_threads(work, range(50), 2, hurried.set)
    assert sorted(begun) == [0, 1]


def test_no_thread_is_still_at_work_when_an_error_is_raised():
    ended, hurried, meeting = [], threading.Event(), threading.Barrier(3, timeout=30)

    def work(item):
        meeting.wait()
        if item < 2:
            raise KeyError(item)
        hurried.wait(30)
        time.sleep(0.05)
        ended.append(item)

    with pytest.raises(KeyError):
        in_threads(work, range(3), 3, hurried.set)
    assert ended == [2]


def test_ctrl_c_while_a_thread_starts_lets_the_process_end():
    script = """
import threading
from vnsframe import in_threads

def interrupted(thread, start=threading.Thread.start):
    start(thread)
    raise KeyboardInterrupt

threading.Thread.start = interrupted
try:
    in_threads(abs, range(2), 2)
except KeyboardInterrupt:
    print("interrupted")
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True, timeout=30) == "interrupted\n"
