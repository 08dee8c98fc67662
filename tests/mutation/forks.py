"""Work done in copies of this process, which start warm and leave it unchanged.

Windows cannot fork. pytest still imports this file there, so only its functions may need POSIX.
"""

import multiprocessing
import os
import sys
import traceback
from concurrent.futures import ProcessPoolExecutor


def in_a_copy(work, *arguments, cpu_seconds=None):
    """The result of the work, done in silence. Raises TimeoutError if it outlasts its CPU time."""
    import resource

    receiver, sender = multiprocessing.Pipe(duplex=False)
    sys.stdout.flush()
    if not (child := os.fork()):
        try:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.__stdout__.fileno())
            if cpu_seconds:
                resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))
            sender.send((work(*arguments), None))
        except BaseException:
            sender.send((None, traceback.format_exc()))
        finally:
            os._exit(0)
    sender.close()
    try:
        result, error = receiver.recv()
    except EOFError:
        raise TimeoutError from None
    finally:
        receiver.close()
        os.waitpid(child, 0)
    if error:
        raise RuntimeError(error)
    return result


def side_by_side(work, jobs, n_workers):
    """Like ``map``. Workers inherit the work and the jobs, so that neither need be pickled."""
    fork = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(n_workers, fork, _inherit, (work, jobs)) as pool:
        yield from pool.map(_do, range(len(jobs)))


def _inherit(work, jobs):
    global _work, _jobs
    _work, _jobs = work, jobs


def _do(index):
    return _work(_jobs[index])
