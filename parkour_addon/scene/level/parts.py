"""Gathers the geometry that collides, and puts each hull in the place of the mesh that it names."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Matrix

from ..data.access import depsgraph_of
from ..data.channels import read_transform, restore_transform
from ..data.objects import enabled_members, is_plainly_placed, kit_of
from ..data.properties import scene_properties
from .collision_rules import CollisionRules, Traits, drivers_of
from .evaluation import Piece, once_per_mesh, pieces, revealed, transformed, triangle_count
from .store import LevelCache, Shape
from .timeline import Motion, posed_parts

Object = bpy.types.Object
# An object and what instances it: the outermost instancer, or None for the object itself.
_Occurrence = tuple[Object, Object | None]
_ROUNDING = 1e-3  # of a mesh's size, so that a flat hull on a flat mesh counts as touching it


class Part(NamedTuple):
    """What becomes one collider."""

    owner: Object  # the object in the scene: an instance's instancer, or the mesh that a hull names
    source: Object  # the object whose geometry it is
    shape: Shape
    matrix: Matrix
    tags: tuple[str, ...]
    motion: Motion | None  # None if it is still
    is_instance: bool


class Parts:
    """`found` lacks the hidden members of a collision collection, which `hidden_members` reads."""

    def __init__(
        self,
        scene: bpy.types.Scene,
        view_layer: bpy.types.ViewLayer,
        cache: LevelCache,
        exact: bool,
    ) -> None:
        """Unless it is `exact`, hidden hulls are not evaluated, which touches the user's file."""
        self._scene, self._view_layer, self._cache = scene, view_layer, cache
        self.rules = CollisionRules(scene)
        self.found: list[Part] = []
        self.appearances: Counter[Object] = Counter()  # how often each source is seen
        self.unsteady: set[Object] = set()  # what moves, or is part of a character
        self.skin_triangles = 0
        self.has_hidden = False
        self.strays: dict[Object, Object] = {}  # hulls that do not keep with their meshes

        self._hulls_of: dict[Object, list[Object]] = defaultdict(list)
        for hull, mesh in self.rules.hulls.items():
            if mesh is not None:
                self._hulls_of[mesh].append(hull)
        self._seen_hulls: dict[_Occurrence, list[Part]] = defaultdict(list)
        self._seen_meshes: dict[_Occurrence, bool] = {}  # of those with hulls: whether it collides
        self._replaced: list[tuple[Part, list[Object]]] = []  # with the hulls that go where it goes
        self._read_visible()
        if self.rules.hulls:
            self._place_hulls(exact)

    def hidden_members(self, collection: bpy.types.Collection) -> list[Part]:
        hidden = [each for each in collection.all_objects if not self._is_visible(each)]
        parts = self._evaluated(hidden)
        self.has_hidden |= bool(parts)
        return parts

    def _is_visible(self, owner: Object) -> bool:
        return owner.visible_get(view_layer=self._view_layer)

    def _read_visible(self) -> None:
        only = scene_properties(self._scene).collision_collection
        members = None if only is None else set(only.all_objects)
        shape_of, hulls = once_per_mesh(self._cache.shape_of), self.rules.hulls
        for piece in pieces(depsgraph_of(self._view_layer)):
            if not self._is_visible(piece.owner):
                continue
            self.appearances[piece.source] += 1
            traits = self.rules.traits(piece)
            if traits.of_character or traits.moves:
                self.unsteady.add(piece.owner)
            if traits.of_character:
                self.skin_triangles += triangle_count(piece.mesh)
            occurrence = piece.source, None if piece.source == piece.owner else piece.owner
            has_hulls = bool(hulls) and piece.source in self._hulls_of
            if has_hulls:
                self._seen_meshes[occurrence] = traits.collides
            if traits.collides and (members is None or piece.owner in members):
                part = self._part(piece, traits, shape_of(piece))
                if hulls and piece.source in hulls:
                    self._seen_hulls[occurrence].append(part)
                elif not (has_hulls and self._replace(piece, part)):
                    self.found.append(part)

    def _part(self, piece: Piece, traits: Traits, shape: Shape) -> Part:
        motion = Motion(piece.key, None, self._offset_of(piece)) if traits.moves else None
        is_instance = bool(piece.path)
        return Part(
            piece.owner, piece.source, shape, piece.matrix, traits.tags, motion, is_instance
        )

    def _offset_of(self, piece: Piece) -> Matrix | None:
        """Its matrix in its owner's space, if that never changes and can be known."""
        if not piece.path and piece.source == piece.owner:
            return Matrix.Identity(4)
        # A hidden object's own matrix is out of date.
        if not (self._is_visible(piece.owner) and self.rules.moves_only_with_owner(piece)):
            return None
        world = piece.owner.matrix_world
        return world.inverted() @ piece.matrix if world.determinant() else None

    def _evaluated(self, hidden: Sequence[Object]) -> list[Part]:
        if not hidden:
            return []
        shape_of, parts = once_per_mesh(self._cache.shape_of), []
        # Evaluating them afresh puts what moves them back on its keys, losing an unkeyed pose.
        drivers = {driver for each in hidden for driver in drivers_of(each)}
        unkeyed = {e: read_transform(e) for driver in drivers for e in posed_parts(driver)}
        with ExitStack() as stack:
            stack.callback(self._view_layer.update)
            depsgraph = stack.enter_context(revealed(hidden, self._scene))
            for mover, transform in unkeyed.items():
                restore_transform(mover, transform)
            depsgraph.update()
            found = stack.enter_context(closing(pieces(depsgraph)))
            for piece in found:
                if (traits := self.rules.traits(piece)).collides:
                    parts.append(self._part(piece, traits, shape_of(piece)))
        return parts

    def _current(self, shown: Object) -> Any:
        """Blender leaves the original of an instance's source out of date."""
        return shown.evaluated_get(depsgraph_of(self._view_layer))

    def _replace(self, piece: Piece, part: Part) -> bool:
        """Whether hulls take its place. They replace a mesh, and not what that mesh instances."""
        mesh = piece.source
        if piece.path and (
            mesh == piece.owner or piece.shape not in (None, self._current(mesh).data.as_pointer())
        ):
            return False
        drivers, riders = drivers_of(mesh), []
        for hull in self._hulls_of[mesh]:
            if (own := drivers_of(hull)) == drivers:
                riders.append(hull)
            elif not own:
                self.strays[hull] = mesh
        # An instance may not bring along a hull that moves by itself, and must not be left hollow.
        if piece.path and not riders:
            return False
        self._replaced.append((part, riders))
        return True

    def _place_hulls(self, exact: bool) -> None:
        riding = {
            (hull, part.owner if part.is_instance else None)
            for part, riders in self._replaced
            for hull in riders
        }
        unseen = [
            (hull, chain, matrix)
            for hull, chain, matrix in self._hidden_hulls()
            if self._stands_alone((hull, chain[-1] if chain else None), riding)
        ]
        wanted = [*(hull for hull, _ in riding), *(hull for hull, _, _ in unseen)]
        geometry = self._geometry_of(set(wanted), exact)
        placed: Counter[_Occurrence] = Counter()
        for part, riders in self._replaced:
            hulls = [each for hull in riders for each in geometry[hull]]
            self.found += (self._riding(each, part) for each in hulls)
            placed.update((e.source, part.owner if part.is_instance else None) for e in hulls)
            if hulls and not part.is_instance and not _touches(hulls, part):
                self.strays[riders[0]] = part.source
        for occurrence, parts in self._seen_hulls.items():
            hull, instancer = occurrence
            is_off = self._seen_meshes.get((self.rules.hulls[hull] or hull, instancer)) is False
            if occurrence not in riding and not is_off:
                self.found += parts
        for hull, chain, matrix in unseen:
            self.found += (_instanced(e, chain, matrix, self.rules) for e in geometry[hull])
        self.has_hidden = bool(unseen) or any(
            count != len(self._seen_hulls.get(each, ())) for each, count in placed.items()
        )

    def _stands_alone(self, occurrence: _Occurrence, riding: set[_Occurrence]) -> bool:
        """Whether a hidden hull collides where it is. It does not if its mesh is hidden too."""
        hull, instancer = occurrence
        if occurrence in riding or occurrence in self._seen_hulls:
            return False
        mesh = self.rules.hulls[hull]
        return mesh is None or self._seen_meshes.get((mesh, instancer), False)

    def _hidden_hulls(self) -> Iterator[tuple[Object, tuple[Object, ...], Matrix]]:
        """Each with its instancers, innermost first, and the matrix that they give it."""
        hulls, in_scene = self.rules.hulls, self._scene.objects[:]
        kits = {kit: kit.all_objects[:] for kit in set(map(kit_of, bpy.data.objects)) if kit}
        # The hidden source of an instance is no part of the level.
        sources = {each for members in kits.values() for each in members}.union(self.appearances)
        for each in in_scene:
            if each in hulls and each not in sources and not self._is_visible(each):
                yield each, (), Matrix.Identity(4)
        contents = {
            kit: (
                [e for e in members if e in hulls],
                [e for e in enabled_members(kit) if kit_of(e)],
            )
            for kit, members in kits.items()
        }
        if not any(own for own, _ in contents.values()):
            return
        waiting: list[tuple[tuple[Object, ...], Matrix]] = [
            ((each,), Matrix.Identity(4))
            for each in in_scene
            if kit_of(each) and self._is_visible(each)
        ]
        for chain, outer in waiting:
            if (kit := kit_of(chain[0])) and self.rules.own_traits(chain[0]).collides:
                matrix = outer @ self._current(chain[0]).matrix_world
                matrix @= Matrix.Translation(-kit.instance_offset)
                own, instancers = contents[kit]
                yield from ((hull, chain, matrix) for hull in own)
                waiting += (((each, *chain), matrix) for each in instancers if each not in chain)

    def _geometry_of(self, hulls: set[Object], exact: bool) -> dict[Object, list[Part]]:
        """Each as it would collide if it were visible, and stood for nothing."""
        geometry: dict[Object, list[Part]] = defaultdict(list)
        hidden = []
        for hull in hulls:
            if (hull, None) in self._seen_hulls:
                geometry[hull] = self._seen_hulls[hull, None]
            elif exact and _needs_evaluating(hull):
                hidden.append(hull)
            elif (mesh := hull.data) and isinstance(mesh, bpy.types.Mesh) and mesh.polygons:
                piece = Piece(hull, hull, (), _stored_matrix(hull), mesh, None)
                traits = self.rules.own_traits(hull)
                geometry[hull] = [self._part(piece, traits, self._cache.shape_of(mesh))]
        for part in self._evaluated(hidden):
            geometry[part.owner].append(part)
        return geometry

    def _riding(self, hull: Part, mesh: Part) -> Part:
        """It takes the mesh's owner, so messages name the wall, and climb points go with that."""
        matrix, motion = hull.matrix, mesh.motion
        if mesh.is_instance or motion:
            relative = self._current(mesh.source).matrix_world.inverted_safe() @ hull.matrix
            matrix = mesh.matrix @ relative if mesh.is_instance else matrix
            if motion:
                offset = None if motion.offset is None else motion.offset @ relative
                motion = Motion(motion.key, relative, offset)
        tags = tuple(dict.fromkeys((*hull.tags, *mesh.tags)))
        return Part(mesh.owner, hull.source, hull.shape, matrix, tags, motion, mesh.is_instance)


def _instanced(hull: Part, chain: Sequence[Object], outer: Matrix, rules: CollisionRules) -> Part:
    """A hull that Blender leaves out of an instance, because it is disabled."""
    if not chain:
        return hull
    owner, matrix, motion = chain[-1], outer @ hull.matrix, None
    if rules.own_traits(owner).moves:
        offset = owner.matrix_world.inverted_safe() @ matrix
        motion = Motion((owner.session_uid, ()), offset, offset)
    tags = rules.joined_traits((hull.source, *chain)).tags
    return Part(owner, hull.source, hull.shape, matrix, tags, motion, True)


def _needs_evaluating(hull: Any) -> bool:
    """Most hulls do not, and showing thousands of them to Blender for a moment is slow."""
    is_plain = not (hull.modifiers or hull.data.shape_keys or hull.data.is_editmode)
    return not (is_plain and is_plainly_placed(hull) and not hull.animation_data)


def _stored_matrix(hidden: Object) -> Matrix:
    """Blender does not keep a hidden object's own matrix up to date."""
    if not is_plainly_placed(hidden):
        return hidden.matrix_world.copy()
    if hidden.parent is None:
        return hidden.matrix_basis.copy()
    return _stored_matrix(hidden.parent) @ hidden.matrix_parent_inverse @ hidden.matrix_basis


def _touches(hulls: Sequence[Part], mesh: Part) -> bool:
    """By the boxes round them."""
    corners = transformed(np.array(mesh.source.bound_box), mesh.matrix)
    low, high = corners.min(axis=0), corners.max(axis=0)
    slack = _ROUNDING * (high - low).max()
    placed = (transformed(each.shape.vertices, each.matrix) for each in hulls)
    return any(
        ((e.max(axis=0) >= low - slack) & (e.min(axis=0) <= high + slack)).all() for e in placed
    )
