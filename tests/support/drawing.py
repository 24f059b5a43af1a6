"""Draws meshes, labels and plots with numpy.

Without a graphics card, Blender's quickest render is too slow for every frame of every move.
"""

import math
from collections import namedtuple
from functools import cache

import bpy
import numpy as np

Layer = namedtuple("Layer", "faces depths")  # for each pixel: the nearest triangle or -1, its depth
Curve = namedtuple("Curve", "label colour times values")
INK, PAPER, GRID = (0.1, 0.1, 0.15), (1.0, 1.0, 1.0), (0.87, 0.87, 0.9)
LETTER = 13  # pixels
_SAMPLES = 3  # across each pixel of a letter
_MARGIN = (38, 20)  # pixels to the left of a plot, and above and below it


def blank(width, height, colour=PAPER):
    return np.full((height, width, 3), colour, np.float32)


def triangles_of(mesh):
    mesh.calc_loop_triangles()
    corners = np.empty(len(mesh.loop_triangles) * 3, np.int32)
    mesh.loop_triangles.foreach_get("vertices", corners)
    return corners.reshape(-1, 3)


def points_of(mesh):
    points = np.empty(len(mesh.vertices) * 3, np.float32)
    mesh.vertices.foreach_get("co", points)
    return points.reshape(-1, 3)


def rasterize(corners, width, height):
    """`corners` holds three points for each triangle: pixels across, pixels down, and depth."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    seen = np.flatnonzero(np.abs(normals[:, 2]) > 1e-9)
    corners, slopes = corners[seen], -normals[seen, :2] / normals[seen, 2:]
    owner, y = _pixels_between(corners[..., 1].min(axis=1), corners[..., 1].max(axis=1), height)
    starts, ends = corners[owner], corners[owner][:, (1, 2, 0)]
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = (y[:, None] + 0.5 - starts[..., 1]) / (ends[..., 1] - starts[..., 1])
        crossings = starts[..., 0] + shares * (ends[..., 0] - starts[..., 0])
    crosses = (shares >= 0) & (shares <= 1)
    left = np.where(crosses, crossings, np.inf).min(axis=1)
    row, x = _pixels_between(left, np.where(crosses, crossings, -np.inf).max(axis=1), width)
    first, slopes = starts[:, 0], slopes[owner]
    at_the_left = (
        first[:, 2] + (y + 0.5 - first[:, 1]) * slopes[:, 1] + (0.5 - first[:, 0]) * slopes[:, 0]
    )
    depth, pixel = at_the_left[row] + x * slopes[row, 0], y[row] * width + x
    depths, faces = np.full(width * height, np.inf), np.full(width * height, -1)
    np.minimum.at(depths, pixel, depth)
    nearest = depth == depths[pixel]
    faces[pixel[nearest]] = seen[owner][row[nearest]]
    return Layer(faces.reshape(height, width), depths.reshape(height, width))


def _pixels_between(lows, highs, count):
    """Each pixel whose middle is in one of the ranges: the range's index, and its own."""
    firsts, ends = (np.ceil(np.clip(each - 0.5, 0, count)).astype(int) for each in (lows, highs))
    counts = np.maximum(ends - firsts, 0)
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (firsts + counts - counts.cumsum())[owners]


def write(picture, x, y, text, colour=INK):
    """From the top left corner. Returns where the text ends."""
    ink = _lettering(text)[: len(picture) - y, : picture.shape[1] - x, None]
    area = picture[y : y + ink.shape[0], x : x + ink.shape[1]]
    area += (np.array(colour) - area) * ink
    return x + ink.shape[1]


@cache
def _lettering(text):
    curve = bpy.data.curves.new("Label", "FONT")
    curve.body, curve.resolution_u, curve.offset = text, 2, 0.008
    label = bpy.data.objects.new("Label", curve)
    mesh, scale = label.to_mesh(), LETTER * _SAMPLES
    corners = points_of(mesh)[triangles_of(mesh)] * (scale, -scale, 1) + (0, scale * 0.85, 0)
    bpy.data.objects.remove(label)
    bpy.data.curves.remove(curve)
    width, height = math.ceil(corners[..., 0].max() / _SAMPLES) + 1, LETTER + 2
    covered = rasterize(corners, width * _SAMPLES, height * _SAMPLES).faces >= 0
    return covered.reshape(height, _SAMPLES, width, _SAMPLES).mean(axis=(1, 3))


def dots(picture, points, colour, side=2):
    height, width, _ = picture.shape
    for offset in np.ndindex(side, side):
        x, y = np.floor(points + offset - (side - 1) / 2).astype(int).T
        inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        picture[y[inside], x[inside]] = colour


def line(picture, points, colour):
    along = np.concatenate([[0], np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()])
    steps = np.arange(0, along[-1], 0.7)
    dots(picture, np.column_stack([np.interp(steps, along, each) for each in points.T]), colour)


def plot(title, curves, width, height, shaded=()):
    """`shaded` holds ranges of time."""
    picture, (left, top) = blank(width, height), _MARGIN
    times = np.concatenate([curve.times for curve in curves])
    values = np.concatenate([curve.values for curve in curves])
    across, up = _ticks(times, 10), _ticks(values, 6)

    def x_of(time):
        return np.interp(time, across[[0, -1]], (left, width - top))

    def y_of(value):
        return np.interp(value, up[[0, -1]], (height - top, top))

    for start, end in shaded:
        picture[top:-top, int(x_of(start)) : int(x_of(end)) + 1] = (0.88, 0.95, 1.0)
    for time in across:
        picture[top:-top, int(x_of(time))] = GRID
        write(picture, int(x_of(time)) - 6, height - top + 3, f"{time:g}")
    for value in up:
        picture[int(y_of(value)), left:-top] = GRID
        write(picture, 4, int(y_of(value)) - LETTER // 2, f"{value:g}")
    end = write(picture, left, 2, title)
    for curve in curves:
        end = write(picture, min(end + 10, width - 1), 2, curve.label, curve.colour)
        line(picture, np.column_stack([x_of(curve.times), y_of(curve.values)]), curve.colour)
    return picture


def _ticks(values, most):
    """Round numbers that enclose the values."""
    least_step = max(np.ptp(values), 0.05) / most
    power = 10 ** math.floor(math.log10(least_step))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= least_step)
    first = math.floor(values.min() / step)
    return np.arange(first, max(math.ceil(values.max() / step), first + 1) + 1) * step
