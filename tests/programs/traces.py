"""Exact traces of the wave equation."""

import numpy as np


def ricker(time, frequency, delay):
    phase = (np.pi * frequency * (time - delay)) ** 2
    return (1 - 2 * phase) * np.exp(-phase)


def relative_error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)
