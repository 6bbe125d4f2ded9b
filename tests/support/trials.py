"""Breaks off applies at seeded moments, and judges what they leave by a look at the host of its own.

The playbook has two generations, a and b, which differ in every part. Each trial takes the host from one to the other.
"""

import contextlib
import itertools
import random
import time

FAULTS = ("cut", "kill", "restart")


class Trials:
    def __init__(self, project, host, relay, look, whole, unsynced=()):
        """`look` gives the state of each part. The parts named in `whole` are never to be seen between two states.

        The system writes those in `unsynced` to its disk late, so a power cut just after an apply can take them back.
        """
        self._unsynced = set(unsynced)
        self._project, self._host, self._relay, self._look, self._whole = project, host, relay, look, whole
        self._states, self._seconds, self._next = {}, {}, "a"
        # The first apply also makes what the others find there.
        for generation in "bab":
            with self._applying(generation) as run:
                times = [time.monotonic(), *(time.monotonic() for _ in run.stderr), time.monotonic()]
                said = run.stdout.read()
            assert run.returncode == 0, said
            self._seconds[generation] = [end - start for start, end in itertools.pairwise(times)]
            self._states[generation] = look()
        assert all(self._states["a"][part] != state for part, state in self._states["b"].items()), self._states

    def run(self, seed):
        """Returns whether the fault left the host between the generations."""
        goal, self._next = self._next, "b" if self._next == "a" else "a"
        fault, wanted, chance = FAULTS[seed % len(FAULTS)], self._states[goal], random.Random(seed)
        with self._applying(goal) as run:
            # Any step is as likely as any other, however brief. Each begins with a line of progress.
            step, seconds = chance.choice(list(enumerate(self._seconds[goal])))
            begun = list(itertools.islice(run.stderr, step))
            time.sleep(chance.random() * seconds)
            {"cut": self._relay.cut, "kill": run.kill, "restart": self._pull_the_plug}[fault]()
            said = "".join([*begun, *run.communicate()])
        trial = f"seed {seed}, {fault}:\n{said}"
        assert "Traceback" not in said and "provision itself failed" not in said, trial
        if fault == "restart":
            self._host.start()
        self._relay.mend()

        left = self._look()
        undone = {part for part, state in wanted.items() if left[part] != state}
        assert run.returncode or undone <= (self._unsynced if fault == "restart" else set()), f"{undone}, {trial}"
        if undone and not run.returncode:
            print(f"seed {seed}: the power cut took back {undone}")
        assert all(left[part] in (each[part] for each in self._states.values()) for part in self._whole), trial
        audit = self._project.lab("audit", "-e", f"generation={goal}", expect=None)
        # What was running on the host may have finished meanwhile.
        assert audit.code == 3 or (audit.code == 0 and self._look() == wanted), f"{trial}{audit}"
        again = self._project.lab("apply", "-e", f"generation={goal}", expect=None)
        assert (again.code, self._look()) == (0, wanted), f"{trial}{again}"
        return left not in self._states.values()

    @contextlib.contextmanager
    def _applying(self, generation):
        self._relay.mend()
        with self._project.start("apply", "lab.yml", "--json", "-e", f"generation={generation}") as run:
            assert self._relay.was_used.wait(120), run.communicate()
            yield run

    def _pull_the_plug(self):
        self._relay.cut()
        self._host.stop()
