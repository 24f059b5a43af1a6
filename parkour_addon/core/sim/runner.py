"""The one deterministic step that Play, baking and tests all call."""

from mathutils import Vector

from ..collision.protocol import World
from ..features.network import Network
from ..geometry import heading
from ..moves.hang.pose import holds_of
from ..refusal import Refusal
from .camera import Camera
from .context import Character, CharacterContext
from .controller import Controller
from .frame import Contact, Frame
from .inputs import Inputs
from .insight import Insight, look_around
from .plan import Hanging
from .posing.poser import Poser
from .state import RESPAWN, Acting


class Runner:
    def __init__(
        self,
        character: Character,
        world: World,
        position: Vector,
        facing: Vector,
        network: Network | None = None,
    ) -> None:
        self.body = CharacterContext(character, world, network)
        self._controller = Controller(self.body, position, facing)
        self.notices = tuple(self._controller.notices)
        self.state = self._controller.start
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
        capsule = self.body.capsule
        hit = capsule.world.ray(origin, direction.normalized(), 1e6)
        return hit.point if hit and hit.normal.z > 0 and capsule.can_stand_on(hit.normal) else None

    def insight(self) -> Insight:
        return look_around(self.body, self.state)

    def _cut(self) -> None:
        """Forgets all smoothing, as after a teleport."""
        self._poser = Poser(self.body, self.state)
        self._camera = Camera(self.body, self.state)

    def _shown(self) -> Frame:
        state = self.state
        pose = self._poser.pose(state)
        return Frame(
            state=state.name,
            action=state.action,
            position=state.position.copy(),
            facing=heading(state.yaw).to_2d(),
            velocity=state.velocity + state.drift,
            contacts=self._contacts(),
            events=state.events,
            refusal=state.refusal,
            view=self._camera.follow(state, pose),
            pose=pose,
        )

    def _contacts(self) -> tuple[Contact, ...]:
        mode = self.state.mode
        if isinstance(mode, Hanging):
            holds = holds_of(mode.hang).items()
            return tuple(Contact(limb.name, point.copy()) for limb, point in holds)
        if not isinstance(mode, Acting):
            return ()
        placement = mode.plan.anchor.placement(self.body.world)
        pins = mode.held_pins
        return tuple(Contact(pin.limb.name, placement.to_world(pin.point)) for pin in pins)
