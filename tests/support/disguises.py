"""Changes a rig in the ways that downloads differ, and keeps track of the right bone map."""

import math
import random
from itertools import pairwise

import bpy
from mathutils import Euler, Matrix, Vector

from parkour_addon.core.animation.humanoid import ROLES
from parkour_addon.scene.rig.skin import is_skin_of
from support.rigs import edit_bones

SIDES = (("left", -1), ("right", 1))
LIMBS = {"hand": ("upper_arm", "lower_arm"), "foot": ("upper_leg", "lower_leg")}
JAPANESE = {
    "hips": "下半身",
    "spine": "上半身",
    "chest": "上半身２",
    "neck": "首",
    "head": "頭",
    "shoulder": "肩",
    "upper_arm": "腕",
    "lower_arm": "ひじ",
    "hand": "手首",
    "upper_leg": "足",
    "lower_leg": "ひざ",
    "foot": "足首",
    "toes": "つま先",
}
# The words of a convention that has no table.
INVENTED = {
    "hips": "Pelvis",
    "spine": "Belly",
    "chest": "Ribs",
    "upper_chest": "Thorax",
    "neck": "Throat",
    "head": "Skull",
    "shoulder": "Collar",
    "upper_arm": "Shoulder",
    "lower_arm": "Elbow",
    "hand": "Wrist",
    "upper_leg": "Hip",
    "lower_leg": "Knee",
    "foot": "Ankle",
    "toes": "Ball",
}


class Disguise:
    """`truth` is the map of the body's roles, and follows every change."""

    def __init__(self, rig, truth, seed=0):
        self.rig, self.random, self.applied = rig, random.Random(seed), []
        self.truth = {role: bone for role, bone in truth.items() if role in ROLES}
        self.skins = [each for each in rig.children_recursive if is_skin_of(each, rig)]
        self.at = at = {
            role: rig.data.bones[bone].head_local.copy() for role, bone in self.truth.items()
        }
        rise = at["head"] - at["left_foot"].lerp(at["right_foot"], 0.5)
        self.height, self.up = rise.length, rise.normalized()
        self.right = (at["right_upper_leg"] - at["left_upper_leg"]).normalized()
        self.forward = self.up.cross(self.right).normalized()

    def at_random(self):
        """About a third of the changes, and one way of naming."""
        changes = (
            *(self.twist_bones, self.twin_tails, self.tail, self.skirt, self.wings),
            *(self.no_hands, self.no_feet, self.lost_ends, self.other_tails, self.other_space),
        )
        namings = (self.nameless, self.nameless, self.counters, self.japanese, self.invented)
        chosen = [change for change in changes if self.random.random() < 0.33]
        for change in (*chosen, self.random.choice(namings)):
            change()
            self.applied.append(change.__name__)
        return self

    def _offset(self, right, forward, up):
        return (self.right * right + self.forward * forward + self.up * up) * self.height

    def _add_chains(self, name, chains):
        """Each is a parent and points, and gets a strip of skin."""
        rows = []

        def add(bones):
            for parent, points in chains:
                for head, tail in pairwise(points):
                    bone = bones.new(name)
                    bone.head, bone.tail, bone.parent = head, tail, bones[parent]
                    rows.append((parent := bone.name, head, tail))

        edit_bones(self.rig, add)
        mesh = bpy.data.meshes.new(name)
        beside = [self._offset(x, y, 0) for x in (-0.02, 0.02) for y in (-0.02, 0.02)]
        each = [(share / 4, offset) for share in range(5) for offset in beside]
        mesh.from_pydata([a.lerp(b, s) + off for _, a, b in rows for s, off in each], [], [])
        skin = bpy.data.objects.new(name, mesh)
        bpy.context.scene.collection.objects.link(skin)
        skin.parent, skin.modifiers.new("Armature", "ARMATURE").object = self.rig, self.rig
        for row, (bone, _, _) in enumerate(rows):
            vertices = range(row * len(each), (row + 1) * len(each))
            skin.vertex_groups.new(name=bone).add(vertices, 1.0, "REPLACE")
        self.skins.append(skin)

    def _line(self, start, way, count):
        return [start + way * (index / count) for index in range(count + 1)]

    def twin_tails(self):
        length, count = self.random.uniform(0.5, 0.95), self.random.randint(3, 8)
        out, back = self.random.uniform(0.02, 0.35), self.random.uniform(0.0, 0.2)
        lines = (
            self._line(
                self.at["head"] + self._offset(0.07 * sign, -0.03, 0.09),
                self._offset(out * sign, -back, -length),
                count,
            )
            for _, sign in SIDES
        )
        self._add_chains("hair", [(self.truth["head"], line) for line in lines])

    def tail(self):
        way = self._offset(0, -self.random.uniform(0.3, 0.7), self.random.uniform(-0.3, 0.2))
        line = self._line(self.at["hips"] + self._offset(0, -0.06, 0), way, 5)
        self._add_chains("tail", [(self.truth["hips"], line)])

    def skirt(self):
        panels, count = self.random.choice((2, 4, 8)), self.random.randint(2, 5)
        leg = (self.at["left_upper_leg"] - self.at["left_foot"]).length / self.height
        length, chains = leg * self.random.uniform(0.45, 1.0), []
        waist = (self.at["left_upper_leg"] - self.at["right_upper_leg"]).length / self.height * 0.8
        for panel in range(panels):
            x, y = math.cos(math.tau * panel / panels), math.sin(math.tau * panel / panels)
            start = self.at["hips"] + self._offset(x * waist, y * waist, 0)
            line = self._line(start, self._offset(x * 0.08, y * 0.08, -length), count)
            chains.append((self.truth["hips"], line))
        self._add_chains("skirt", chains)

    def wings(self):
        span, rise = self.random.uniform(0.3, 0.9), self.random.uniform(-0.2, 0.3)
        back, count = self.random.uniform(0.05, 0.3), self.random.randint(3, 4)
        chest = self.truth.get("upper_chest") or self.truth["chest"]
        between = self.at["left_upper_arm"].lerp(self.at["right_upper_arm"], 0.5)
        lines = (
            self._line(
                between + self._offset(0.05 * sign, -0.08, -0.04),
                self._offset(span * sign, -back, rise),
                count,
            )
            for _, sign in SIDES
        )
        self._add_chains("wing", [(chest, line) for line in lines])

    def twist_bones(self):
        is_in_line, share = self.random.random() < 0.5, self.random.uniform(0.35, 0.65)
        limbs = self.random.choice((["hand"], ["hand", "foot"]))

        def add(bones):
            for side, end in ((side, end) for side, _ in SIDES for end in limbs):
                line = [bones[self.truth[f"{side}_{part}"]] for part in (*LIMBS[end], end)]
                for parent, child in pairwise(line):
                    bone = bones.new("twist")
                    bone.head, bone.tail = parent.head.lerp(child.head, share), child.head
                    bone.parent = parent
                    if is_in_line:
                        child.use_connect, child.parent = False, bone

        edit_bones(self.rig, add)

    def no_hands(self):
        self.cut_off("hand")

    def no_feet(self):
        self.cut_off("foot")

    def cut_off(self, end, sides=("left", "right")):
        """The limb's last bone ends where the hand or foot began, and takes over its skin."""
        heirs = {}

        def cut(bones):
            for side in sides:
                first = bones[self.truth[f"{side}_{end}"]]
                lower = bones[self.truth[f"{side}_{LIMBS[end][1]}"]]
                lower.tail = first.head
                for bone in (*first.children_recursive, first):
                    heirs[bone.name] = lower.name
                    bones.remove(bone)

        edit_bones(self.rig, cut)
        self.truth = {role: bone for role, bone in self.truth.items() if bone not in heirs}
        for skin in self.skins:
            groups = skin.vertex_groups
            lost = {g.index: heirs[g.name] for g in groups if g.name in heirs}
            moved = [
                (vertex.index, lost[each.group], each.weight)
                for vertex in skin.data.vertices
                for each in vertex.groups
                if each.group in lost
            ]
            for index, heir, weight in moved:
                (groups.get(heir) or groups.new(name=heir)).add([index], weight, "ADD")
        for part in self.rig.children:
            if part.parent_bone in heirs:
                bpy.data.objects.remove(part)

    def lost_ends(self):
        """Each chain gets an end bone, which rests on the origin or on its parent's head."""
        on_the_origin = self.random.random() < 0.75

        def add(bones):
            for parent in [bone for bone in bones if not bone.children]:
                bone = bones.new(f"{parent.name}_end")
                bone.head = Vector() if on_the_origin else parent.head
                bone.tail, bone.parent = bone.head + self._offset(0, 0, 0.05), parent

        edit_bones(self.rig, add)

    def other_tails(self):
        """Every bone points one way, as those of many game rigs do."""
        axis = self.random.choice((self.up, self.right, self.forward))
        length = self.height * self.random.choice((0.01, 0.1, 5))

        def point(bones):
            for bone in bones:
                bone.use_connect = False
            for bone in bones:
                bone.tail, bone.roll = bone.head + axis * length, self.random.uniform(-3, 3)

        self._keeping_parts(lambda: edit_bones(self.rig, point))

    def other_space(self):
        """It stands as before, with its bones in other axes and another unit."""
        turn = Euler([self.random.randrange(4) * math.pi / 2 for _ in range(3)]).to_matrix()
        matrix = turn.to_4x4() @ Matrix.Scale(self.random.choice((0.01, 0.0254, 12.5, 100)), 4)

        def move():
            self.rig.data.transform(matrix)
            edit_bones(self.rig, lambda _bones: None)  # which measures the bones again
            self.rig.matrix_basis = self.rig.matrix_basis @ matrix.inverted()

        self._keeping_parts(move)

    def _keeping_parts(self, change):
        """The meshes stay where they are in the world."""

        def space_of(part):
            if part.parent_type != "BONE":
                return self.rig.matrix_basis.copy()
            bone = self.rig.data.bones[part.parent_bone]
            tail = Matrix.Translation((0, bone.length, 0))
            return self.rig.matrix_basis @ bone.matrix_local @ tail

        self.rig.animation_data_clear()
        spaces = {part: space_of(part) for part in self.rig.children}
        change()
        for part, space in spaces.items():
            shift = space_of(part).inverted() @ space
            part.matrix_parent_inverse = shift @ part.matrix_parent_inverse

    def rename(self, name_for):
        """`name_for` is given a bone's index, its name and its role or ""."""
        bones, roles = list(self.rig.data.bones), {b: role for role, b in self.truth.items()}
        old = [bone.name for bone in bones]
        for index, bone in enumerate(bones):
            bone.name = f"#{index}"
        for index, (bone, name) in enumerate(zip(bones, old, strict=True)):
            bone.name = name_for(index, name, roles.get(name, ""))
            if name in roles:
                self.truth[roles[name]] = bone.name

    def nameless(self):
        numbers = self.random.sample(range(999), len(self.rig.data.bones))
        self.rename(lambda index, _name, _role: f"Bone.{numbers[index]:03}")

    def counters(self):
        pattern = self.random.choice(("{name}_0{index}", "{name}_{index}", "{index}.{name}"))
        self.rename(lambda index, name, _role: pattern.format(name=name, index=index))

    def japanese(self, pattern=None):
        pattern = pattern or self.random.choice(("{kanji}{word}", "{word}.{letter}"))
        self._translate(JAPANESE, pattern)

    def invented(self):
        self._translate(INVENTED, self.random.choice(("jnt_{letter}_{word}", "{word}{letter}")))

    def _translate(self, words, pattern):
        def name_for(index, _name, role):
            side, _, part = role.partition("_")
            if side not in ("left", "right"):
                return words.get(role, f"joint{index}")
            kanji = "左" if side == "left" else "右"
            return pattern.format(word=words[part], kanji=kanji, letter=side[0].upper())

        self.rename(name_for)

    def errors(self, found):
        """The body's roles that have another bone, or none. The back's may be shared otherwise."""
        roles = (role for role in ROLES if role not in ("chest", "upper_chest"))
        return {
            role: (self.truth.get(role), found.get(role))
            for role in roles
            if self.truth.get(role) != found.get(role)
        }
