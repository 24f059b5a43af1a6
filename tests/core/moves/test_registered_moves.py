"""Every move in the list, on its own fixture, through everything that a user can do with it."""

import ast
import json
from pathlib import Path

import bpy
import pytest

import parkour_addon
from parkour_addon import api
from parkour_addon.core.moves import MOVES
from parkour_addon.core.sim.fixture import Pace
from parkour_addon.core.sim.mode import Mode
from parkour_addon.core.sim.move import Cue, Move, MoveSet
from parkour_addon.scene.data.jobs import running_jobs
from parkour_addon.scene.run.preview import Preview
from parkour_addon.ui.preview.options import preview_options
from support.blockout import block, character, floor
from support.exchange_scenes import export_json

SOURCE = Path(parkour_addon.__file__).parent
LEAD_IN = 15  # steps


def fixture_of(move, rig):
    """And the name of the default action that it is built for."""
    with api.Simulation(rig) as sim:
        compiled = sim.runner.context.character
    action, settings = compiled.first_playable(move.id), compiled.settings
    extent = move.extent(action, settings)
    return move.fixture(action, settings, extent and extent.usual, Pace.RUNNING), action.name


def build(fixture):
    """In a corridor as wide as its blocks, so that there is no way round them."""
    floor(12)
    for each in fixture.blocks:
        api.set_tag(block(each.across, each.along, each.up), fixture.tag)
    left, right = (
        f([0, *(side for each in fixture.blocks for side in each.across)]) for f in (min, max)
    )
    for across in ((left - 1, left), (right, right + 1)) if left < 0 < right else ():
        api.set_tag(block(across, (-12, 12), (0, 9), "Side"), "NoClimb")
    points = [api.add_climb_point(at, (0, -1, 0), len(fixture.holds) == 1) for at in fixture.holds]
    for rail in fixture.rails:
        api.add_rail(rail.line, rail.kind.value, rail.normal)
    if len(points) == 2:
        api.link(*points, fixture.link.name)


def remove_rivals(rig, move, fixture, name):
    """Whatever else holding Jump could do, except what gets onto a hold to start from."""
    for index in reversed(range(len(rig.parkour.actions))):
        action = rig.parkour.actions[index].action
        other = MOVES[action.trigger]
        is_needed = action.name == name or (fixture.hangs and not other.meets_obstacles)
        if Cue.JUMP_HELD in other.starts_from and not is_needed:
            rig.parkour.actions.remove(index)


def played(rig, fixture, start):
    with api.Simulation(rig, interactive=True, start=start) as sim:
        if fixture.hangs:
            assert sim.runner.hang_at(0) is None
        for step in range(200):
            short = fixture.mark and (fixture.mark - sim.frame.position).dot(fixture.facing) > 0.3
            sim.step(*(fixture.lead_in if step < LEAD_IN or short else fixture.cue))
        return sim.take()


def names_in(take):
    return [name for _, name in take.moves()]


@pytest.mark.parametrize("move", MOVES.values(), ids=list(MOVES))
def test_a_move_works_everywhere_once_it_is_in_the_list(move, tmp_path):
    rig = character()
    fixture, name = fixture_of(move, rig)

    rig.parkour.active_action_index = [s.action.name for s in rig.parkour.actions].index(name)
    preview_options().approach = "RUNNING"
    bpy.ops.parkour.preview()
    preview = running_jobs.find(Preview)
    problem, broken = preview.problem, [each for each in preview.measures if each.is_broken]
    assert preview.measures
    running_jobs.end_preview()
    assert not problem and not broken

    build(fixture)
    remove_rivals(rig, move, fixture, name)
    for setting, value in fixture.settings.items():
        setattr(rig.parkour, setting, value)
    rig.location = fixture.start
    take = played(rig, fixture, (fixture.start, fixture.facing.xy))
    assert name in names_in(take)

    assert fixture.goal or not move.traversal, "a move that gets somewhere must show where"
    goal = fixture.goal or fixture.start + fixture.facing * 3
    route = api.find_route(rig, goal, fixture.holds[: fixture.hangs])
    assert name in names_in(route) or not move.traversal
    report = api.check_level(rig, goals=[goal])
    assert report.passed and report.goals[0].reached

    notices = export_json(tmp_path / "level.json", traversal_links=True).notices
    exported = json.loads((tmp_path / "level.json").read_text())
    triggers = {action["name"]: action["trigger"] for action in exported["actions"]}
    assert triggers.get(name) == move.id or any(name in notice for notice in notices)
    if move.traversal and move.traversal.is_authored:
        assert exported["links"]
    elif Cue.IN_THE_AIR in move.starts_from and not (move.traversal.names_link or fixture.rails):
        # Its link has the name of the jump that it ends.
        jumps = [link for link in exported["traversal_links"] if link["move"] == "Jump"]
        assert any(bool(link.get("end_point")) == bool(fixture.holds) for link in jumps)
    elif move.traversal:
        assert name in {link["move"] for link in exported["traversal_links"]}

    scene = bpy.context.scene
    baked = api.bake(rig, take)
    assert name in [marker.name for marker in baked.pose_markers]
    for frame in range(0, int(take.duration * scene.render.fps), 6):
        scene.frame_set(scene.frame_start + frame)
        expected = take.frame_at(frame / scene.render.fps).position
        assert (rig.matrix_world.translation - expected).length < 0.005


def test_a_move_that_lacks_a_part_is_refused_when_it_is_listed():
    class Nameless(Move):
        evaluate = candidates = reach = fixture = print

    with pytest.raises(TypeError, match=r"Nameless lacks id, description, .* hints"):
        MoveSet([Nameless()], (), MOVES.standing, MOVES.falling, MOVES.holding)


def test_no_code_outside_a_moves_package_names_its_trigger_or_tests_for_its_mode():
    def descendants(kind):
        return [each for child in kind.__subclasses__() for each in (child, *descendants(child))]

    def family(module):
        return module.partition(".moves.")[2].partition(".")[0]

    owners = {kind.__name__: family(kind.__module__) for kind in descendants(Mode)}
    owners |= {trigger: family(type(move).__module__) for trigger, move in MOVES.items()}
    strays = []
    for path in SOURCE.rglob("*.py"):
        own = family(".".join(path.relative_to(SOURCE).parts))
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            # A kind of climb link is called "JUMP" too.
            names = []
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "isinstance":
                names = [each.id for each in ast.walk(node.args[1]) if isinstance(each, ast.Name)]
            elif isinstance(node, ast.Constant) and node.value in MOVES.keys() - {"JUMP"}:
                names = [node.value]
            strays += [(path.name, each) for each in names if owners.get(each, own) != own]
    assert not strays
