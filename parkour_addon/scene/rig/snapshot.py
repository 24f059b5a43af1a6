"""Takes a rig from its animation for the length of a run, and gives it back exactly."""

import json
from typing import Any, Self

import bpy

from ..data.access import armature_of, pose_bones
from ..data.channels import Channel, read_transform, write_transform
from ..data.curves import HAS_SLOTS
from ..data.guards import is_deleted
from ..data.rollback import all_or_nothing, change
from .switches import switches_of


class _HeldAction:
    """An Action that has been taken off its object, with its slot."""

    def __init__(self, animation: Any) -> None:
        self.action: bpy.types.Action = animation.action
        self._slot_handle = animation.action_slot_handle if HAS_SLOTS else 0
        self._slot_name = animation.last_slot_identifier if HAS_SLOTS else ""
        # With no user, a save during the run would drop it.
        self._lent_a_user = not self.action.use_fake_user and self.action.library is None
        if self._lent_a_user:
            self.action.use_fake_user = True
        animation.action = None

    def release(self) -> None:
        """Keeps the fake user only if nothing else holds the Action."""
        if self._lent_a_user and not is_deleted(self.action) and self.action.users > 1:
            self.action.use_fake_user = False

    def assign(self, animation: Any) -> None:
        if is_deleted(self.action):
            return
        animation.action = self.action
        if HAS_SLOTS:
            slots = (slot for slot in self.action.slots if slot.handle == self._slot_handle)  # type: ignore[attr-defined]
            animation.action_slot = next(slots, None)
            animation.last_slot_identifier = self._slot_name
        self.release()


class RigSnapshot:
    """Making one silences the rig's Action and NLA, which would overwrite a written pose."""

    def __init__(self, rig: bpy.types.Object) -> None:
        self._rig = rig
        self._transform = read_transform(rig)
        self._bones = {bone.name: read_transform(bone) for bone in pose_bones(rig)}
        self._switches = {switch: switch.read_switch(rig) for switch in switches_of(rig)}
        self._pose_position = armature_of(rig).pose_position
        animation = rig.animation_data
        self._uses_nla = animation is None or animation.use_nla
        self._is_tweaking = animation is not None and animation.use_tweak_mode
        self._held: _HeldAction | None = None

        with all_or_nothing() as undo:
            change(armature_of(rig), "pose_position", "POSE", undo)
            if animation is not None:
                change(animation, "use_tweak_mode", False, undo)
                change(animation, "use_nla", False, undo)
                if animation.action is not None:
                    self._held = _HeldAction(animation)

    def as_record(self) -> dict[str, Any]:
        """Values that a custom property can hold, so that they outlive an undo or a crash."""
        state = {name: value for name, value in vars(self).items() if name != "_rig"}
        state["_switches"] = list(self._switches.items())
        state["_held"] = self._held and {**vars(self._held), "action": None}
        return {"state": json.dumps(state), **({"action": self._held.action} if self._held else {})}

    @classmethod
    def from_record(cls, rig: bpy.types.Object, record: Any) -> Self:
        snapshot, state = cls.__new__(cls), json.loads(record["state"])
        switches = {Channel(*key): value for key, value in state["_switches"]}
        vars(snapshot).update(state, _rig=rig, _switches=switches, _held=None)
        if action := record.get("action"):
            snapshot._held = _HeldAction.__new__(_HeldAction)
            vars(snapshot._held).update(state["_held"], action=action)
        return snapshot

    def hold_new_action(self) -> None:
        """An Action assigned during the run, such as a bake, becomes the one to put back."""
        animation = self._rig.animation_data
        if animation is None or animation.action is None:
            return
        if self._held is not None:
            self._held.release()
        self._held = _HeldAction(animation)
        self._is_tweaking, self._pose_position = False, "POSE"

    def restore(self) -> None:
        rig = self._rig
        if is_deleted(rig):
            return
        self.hold_new_action()
        write_transform(rig, self._transform)
        for bone in pose_bones(rig):
            if bone.name in self._bones:
                write_transform(bone, self._bones[bone.name])
        for switch, value in self._switches.items():
            switch.write_switch(rig, value)
        if self._pose_position != "POSE":
            armature_of(rig).pose_position = self._pose_position
        if self._held is not None:
            self._held.assign(rig.animation_data or rig.animation_data_create())
        if rig.animation_data is not None:
            rig.animation_data.use_nla = self._uses_nla
            if self._is_tweaking:
                rig.animation_data.use_tweak_mode = True
        rig.update_tag()
