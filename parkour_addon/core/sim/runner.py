"""The one deterministic step that Play, baking and tests all call, and what Play draws of it."""

from typing import NamedTuple

from mathutils import Vector

from ..collision.obstacle import Obstacle
from ..collision.openings import Opening
from ..collision.probe import ScanRay
from ..collision.protocol import World
from ..features.network import Network
from ..geometry import FAR, heading
from ..refusal import Refusal, Rule
from .camera import Camera
from .context import Character, CharacterContext
from .controller import Controller
from .frame import Frame
from .hints import working_hints
from .inputs import Inputs
from .move import Cue, KeyHint, Situation
from .posing.gestures import Gesture, Gestures
from .posing.poser import Poser
from .ropes import Ropes
from .state import RESPAWN, Start, State

_HINT_SPAN = 0.25  # metres at size 1 that the body goes before its keys are tried again


class Insight(NamedTuple):
    position: Vector
    radius: float
    height: float
    rays: tuple[ScanRay, ...] = ()
    obstacle: Obstacle | None = None
    opening: Opening | None = None  # under it
    targets: tuple[Vector, ...] = ()
    verdict: str = ""  # the action that Jump would start, or why there is none


def look_around(context: CharacterContext, state: State) -> Insight:
    height = context.capsules[state.mode.stance].height
    insight = Insight(state.position, context.settings.capsule_radius, height)
    if plan := state.mode.fitted:
        return insight._replace(targets=plan.targets(context.world))
    if not state.is_on_foot:
        return insight
    situation = Situation(context, state, is_drawn=True)
    held, pressed = situation.choose(Cue.JUMP_HELD), situation.start(Cue.JUMP_PRESSED)
    outcome, scan = held if isinstance(held, Start) else pressed or held, situation.scan
    insight = insight._replace(
        rays=(*scan.probe.rays, *situation.probe.rays),
        obstacle=scan.obstacle,
        opening=situation.opening(scan.obstacle) if scan.obstacle else None,
    )
    if isinstance(outcome, Start):
        plan = outcome.state.mode.fitted
        targets = plan.targets(context.world) if plan else ()
        return insight._replace(targets=targets, verdict=outcome.name)
    is_news = outcome and outcome.rule is not Rule.NO_OBSTACLE
    return insight._replace(verdict=str(outcome)) if is_news else insight


class Runner:
    def __init__(
        self,
        character: Character,
        world: World,
        position: Vector,
        facing: Vector,
        network: Network | None = None,
    ) -> None:
        self.context = CharacterContext(character, world, network)
        self._controller = Controller(self.context, position, facing)
        self.notices = tuple(self._controller.notices)
        self.state = self._controller.start
        self.gestures: dict[str, Gesture] = {}  # by name: each clip that an input may ask for
        self._hints: tuple[str, Vector, list[KeyHint]] = "", position, []
        self._cut()
        self.frame = self._shown()

    def step(self, inputs: Inputs) -> Frame:
        self.state = self._controller.advance(self.state, inputs)
        if RESPAWN in self.state.events:
            self._cut()
        self.frame = self._shown()
        return self.frame

    def hang_at(self, point: int) -> Refusal | None:
        """Puts the character on a point of the network."""
        state = self._controller.hanging_at(point)
        if isinstance(state, Refusal):
            return state
        self.state = state
        self._cut()
        self.frame = self._shown()
        return None

    def ground_along(self, origin: Vector, direction: Vector) -> Vector | None:
        """The point that a ray meets, if it is ground that can be stood on."""
        capsule = self.context.capsule
        hit = capsule.world.ray(origin, direction.normalized(), FAR)
        return hit.point if hit and hit.normal.z > 0 and capsule.can_stand_on(hit.normal) else None

    def insight(self) -> Insight:
        return look_around(self.context, self.state)

    def hints(self) -> list[KeyHint]:
        """The keys that would work here. During a move that has none, the last ones stay."""
        node, name = self.state.mode.node(), self.state.mode.name
        if node or self.context.character.key_hints(name):
            place = node.position if node else self.state.position
            last_name, last_place, _ = self._hints
            span = _HINT_SPAN * self.context.settings.size
            if name != last_name or (place - last_place).length > span:
                self._hints = name, place, working_hints(self._controller, self.state)
        return self._hints[2]

    def _cut(self) -> None:
        """Forgets all smoothing, as after a teleport."""
        self._poser, self._ropes = Poser(self.context), Ropes()
        self._gesturing = Gestures(self.gestures, self.context.settings.size)
        self._camera = Camera(self.context, self.state)

    def _shown(self) -> Frame:
        state = self.state
        request = self._gesturing.applied(state, state.mode.pose_request(self.context, state))
        pose = self._poser.pose(state, request)
        return Frame(
            state=state.name,
            action=state.action,
            position=state.position.copy(),
            facing=heading(state.yaw).to_2d(),
            velocity=state.velocity + state.drift,
            contacts=self._poser.contacts,
            events=state.events,
            refusal=state.refusal,
            view=self._camera.follow(state, pose),
            pose=pose,
            mode=state.mode.name,
            swings=self._ropes.follow(state.mode.swing),
        )
