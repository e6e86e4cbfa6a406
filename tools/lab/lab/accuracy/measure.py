# SPDX-License-Identifier: GPL-2.0
"""Samples the programs of one build, and judges their chains."""
from ..boards import Target
from . import corpus, recording, shadow
from .corpus import Build, Program
from .shadow import Verdicts

Found = dict[Program, Verdicts]


def _programs(target: Target, build: Build) -> list[Program]:
    """A server would need one more stock kernel, with sockets."""
    return [program for program in build.programs
            if target.kernel == "patched" or not program.is_server]


def _judge(build: Build, program: Program, result: recording.Recording) -> Verdicts:
    return shadow.judge(result.samples, result.log, program.path, corpus.files(program, build))


def at_defaults(target: Target, build: Build) -> Found:
    """Each program has a boot of its own, as the kernel lowers its limit on the rate for good."""
    return {program: _judge(build, program, *recording.record(target, build, [program],
                                                              recording.AT_DEFAULTS))
            for program in _programs(target, build)}


def unthrottled(target: Target, build: Build, disk: bool = False, pressure: bool = False) -> Found:
    """A rare wrong chain shows only among far more samples than perf takes by default."""
    programs = _programs(target, build)
    results = recording.record(target, build, programs, recording.UNTHROTTLED, disk=disk,
                               pressure=pressure)
    return {program: _judge(build, program, result) for program, result in zip(programs, results)}
