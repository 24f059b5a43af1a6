"""Pictures of the frames of a `Recording`, drawn from the evaluated skin."""

from math import radians

import bpy
import numpy as np
from mathutils import Euler

from parkour_addon.scene.rig.compiling import compile_rig
from parkour_addon.scene.rig.pose_writer import BoneSolver, PoseWriter
from parkour_addon.scene.run.ropes import RopeWriter
from support import drawing, weight
from support.skin_recording import body_meshes

# The tilt and the turn, in degrees.
VIEWS = {"side": (90, 90), "quarter": (72, 40), "front": (75, 140), "back": (85, 0), "top": (0, 90)}
TILE = (200, 250)
VIEW_HEIGHT = 1.45  # of the standing body
SKY, SKIN, LEFT_SKIN = (0.8, 0.9, 0.98), (1.0, 0.75, 0.45), (0.85, 0.5, 0.4)
PAINTS = ((0.88, 0.89, 0.92), (0.55, 0.7, 0.88), (0.4, 0.54, 0.72))  # floor, obstacle, the rest
CENTRE, CONTACT = (0.85, 0.0, 0.1), (0.0, 0.6, 0.1)
_LIGHT = np.array((-0.35, 0.55, 0.76))  # in the camera's space
_HIDDEN = 0.3  # how strongly the body shows through the level
_OUTLINE = 0.06  # metres at size 1: a larger step in depth is outlined
_SQUARE = 0.5  # metres at size 1: the level is chequered, so that a sliding foot shows


class FramePictures:
    def __init__(self, recording, level):
        scene, rig = bpy.context.scene, recording.rig
        self.recording, self.centres = recording, weight.centres(recording)
        self.writers = PoseWriter(rig, BoneSolver(rig, compile_rig(rig, scene))), RopeWriter(scene)
        self.skins = body_meshes(rig)
        self.solids = [each for each in level if each.type == "MESH"]
        self._triangles = {}
        self._colours = np.concatenate([self._skin_colours(each) for each in self.skins])
        self.writers[0].write(recording.frames[0])
        top = max(self._corners(each)[..., 2].max() for each in self.skins) - self.centres[0, 2]
        self._height = max(top * 1.7, 1.8 * recording.size)
        counts = [len(self._corners(each)) for each in self.solids]
        self._paints = np.repeat([PAINTS[min(i, 2)] for i in range(len(counts))], counts, axis=0)

    def draw(self, index, views, label, zoom=1):
        """A picture from each view."""
        frame, (pose, ropes) = self.recording.frames[index], self.writers
        pose.write(frame)
        ropes.write(frame.swings)
        body = np.concatenate([self._corners(each) for each in self.skins])
        level = np.concatenate([self._corners(each) for each in self.solids])
        pictures = [self._picture(index, body, level, view, zoom) for view in views]
        for picture in pictures:
            picture[: drawing.LETTER + 3] = drawing.PAPER
            drawing.write(picture, 2, 1, label)
        return pictures

    def _picture(self, index, body, level, view, zoom):
        size, middle = self.recording.size, self.centres[index]
        width, height = (round(each * zoom) for each in TILE)
        tilt, turn = VIEWS[view]
        axes = np.array(Euler((radians(tilt), 0, radians(turn))).to_matrix())
        scale = height / (VIEW_HEIGHT * self._height)
        to_pixels, corner = axes * (scale, -scale, -1), np.array((width / 2, height / 2, 0))

        def projected(points):
            return (points - middle) @ to_pixels + corner

        picture = drawing.blank(width, height, SKY)
        behind = drawing.rasterize(projected(level), width, height)
        y, x = np.nonzero(behind.faces >= 0)
        pixels = np.column_stack([x + 0.5, y + 0.5, behind.depths[y, x]])
        places = (pixels - corner) @ np.linalg.inv(to_pixels) + middle
        # The squares are offset, so that no face at a round number lies between two of them.
        dark = np.floor(places / (_SQUARE * size) + 0.013).astype(int) @ (1, 1, 1) & 1
        paints = _lit(level, self._paints, axes)[behind.faces[y, x]]
        picture[y, x] = paints * (1 - 0.06 * dark[:, None])

        figure = drawing.rasterize(projected(body), width, height)
        y, x = np.nonzero(figure.faces >= 0)
        faces, depths = figure.faces[y, x], figure.depths[y, x]
        colours = _lit(body[faces], self._colours[faces], axes)
        around = np.pad(figure.depths, 1, mode="edge")
        beside = [around[y + 1 + j, x + 1 + i] for i, j in ((1, 0), (-1, 0), (0, 1), (0, -1))]
        colours[np.max(beside, axis=0) - depths > _OUTLINE * size] *= 0.45
        shown = np.where(depths < behind.depths[y, x], 1, _HIDDEN)[:, None]
        picture[y, x] += (colours - picture[y, x]) * shown

        drawing.dots(picture, projected(self.centres)[:, :2], CENTRE, 1)
        drawing.dots(picture, projected(middle[None])[:, :2], CENTRE, 4)
        for _, target in self.recording.frames[index].contacts:
            drawing.dots(picture, projected(np.array([target]))[:, :2], CONTACT, 4)
        return picture

    def _corners(self, owner):
        shown = owner.evaluated_get(bpy.context.evaluated_depsgraph_get())
        if owner not in self._triangles:
            self._triangles[owner] = drawing.triangles_of(shown.data)
        matrix = np.array(shown.matrix_world)
        points = drawing.points_of(shown.data) @ matrix[:3, :3].T + matrix[:3, 3]
        return points[self._triangles[owner]]

    def _skin_colours(self, skin):
        """The left arm and leg are darker."""
        bones, names = self.recording.rig.data.bones, self.recording.bones
        roots = [bones[names[role]] for role in ("left_upper_arm", "left_upper_leg")]
        left = {bone.name for root in roots for bone in (root, *root.children_recursive)}
        groups = {group.index for group in skin.vertex_groups if group.name in left}
        mesh = skin.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        shares = [sum(g.weight for g in each.groups if g.group in groups) for each in mesh.vertices]
        is_left = np.array(shares)[drawing.triangles_of(mesh)[:, :1]] > 0.5
        return np.where(is_left | (skin.parent_bone in left), LEFT_SKIN, SKIN)


def _lit(corners, colours, axes):
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) @ axes
    normals *= np.sign(normals[:, 2:]) / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-20)
    return colours * (0.62 + 0.38 * normals @ _LIGHT)[:, None]
