"""Dino Ball: first to five goals. Run, jump twice, and hold kick to wind up. Down keeps it low.

One keyboard: WASD with F to kick, against the arrows with Enter. Gamepads work too.
Online, each of two to four players runs it with their own number and everyone's address:

    python examples/dino_ball.py 0 192.168.1.5:7000 192.168.1.9:7000
"""

import sys
from dataclasses import dataclass, field

from ecs_dino import ContactEvent, System, World, component, system
from ecs_dino import components as c
from ecs_dino.app import App
from ecs_dino.audio import Sound
from ecs_dino.geometry import Box, Circle, Compound, Polygon
from ecs_dino.graphics import Canvas, Image
from ecs_dino.net import PlayerLeft, Session, Udp
from ecs_dino.systems import FacingSystem, RenderSystem, platformer_systems

SCREEN = 640, 360
WIDTH, HEIGHT, GRASS, GOAL_DEPTH, GOAL_HEIGHT = 640, 270, 30, 30, 78
REACH, WIND_UP, TO_WIN = 34, 0.5, 5
TEAMS = {"GREEN": "#7ddf8a", "ORANGE": "#ffa552"}
PAD = {way: [f"pad_{way}", f"stick_{way}"] for way in ("left", "right", "down")}
PAD |= {"jump": ["pad_a"], "fire": ["pad_x"]}
KEYS = "adswf", ("left_arrow", "right_arrow", "down_arrow", "up_arrow", "enter")
KICK, BUMP = Sound.tone(180, 0.09, to=70), Sound.tone(260, 0.04, "triangle")
GOAL = Sound.tone(523, 0.1) + Sound.tone(659, 0.1) + Sound.tone(1047, 0.3)
DINO = Image.from_text(
    """
    .....######.
    ....###o####
    ....########
    ....####----
    -...######..
    #-.-####....
    #########-#.
    .#####--#...
    ..####--#...
    ...######...
    ...##..##...
    ...---.---..
    """,
    {"#": "white", "-": "#a8a8a8", "o": "#202030"},
)
BALL = Image.from_text(
    """
    ..####..
    .#oo###.
    ##oo###o
    ######oo
    o#######
    oo##oo##
    .###oo#.
    ..####..
    """,
    {"#": "white", "o": "#39405a"},
)


@component
class Kicker:
    power: float = 0.0  # From 0 to 1, as it winds up.


@component
class Ball:
    pass


@component
class Net:
    scorer: int


@dataclass
class Match:
    goals: list[int] = field(default_factory=lambda: [0, 0])
    banner: str = "KICK OFF"
    break_left: float = 1.0  # Seconds until the ball drops.


@system
def kick(
    kicker: Kicker, controls: c.Controls, dino: c.Character, entity: int, world: World
) -> None:
    if world.input.held("fire", controls.player):
        kicker.power = min(kicker.power + world.dt / WIND_UP, 1)
    elif world.input.released("fire", controls.player):
        speed, kicker.power = 260 + 340 * kicker.power, 0
        lift = 0.15 if world.input.held("down", controls.player) else 0.6
        (x, y), way = world.center(entity), dino.facing
        for other in world.query_shape(Circle(REACH / 2), (x + way * REACH / 2, y)):
            if world.has(other, Ball):
                world.set_velocity(other, way * speed * (1.3 - lift), speed * lift)
                world.get(other, c.Particles).burst(int(speed / 30))
                KICK.play(pitch=speed / 400)
            elif other != entity and world.has(other, Kicker):
                world.add(other, c.Velocity(way * speed * 0.6, 200), c.Thrown())
                BUMP.play()


class Referee(System):
    """Holds the ball between goals, and shows the score."""

    def process(self, dt: float) -> None:
        world, match = self.world, self.world.resources[Match]
        if match.break_left <= 0:
            return
        match.break_left -= dt
        if match.break_left <= 0:
            match.banner = ""
            match.goals = [0, 0] if TO_WIN in match.goals else match.goals
            ball, _ = world.single(Ball)
            world.teleport(ball, WIDTH / 2, 200)
            world.set_velocity(ball, world.random.uniform(-30, 30), 0)
            for entity, controls in world.query(c.Controls):
                world.teleport(entity, *place_of(controls.player))

    def draw(self, canvas: Canvas) -> None:
        match, middle = self.world.resources[Match], SCREEN[0] / 2
        for goals, color, x in zip(match.goals, TEAMS.values(), (-80, 80), strict=True):
            canvas.hud.text(goals, middle + x, SCREEN[1] - 34, color, 24, (0.5, 0), shadow=True)
        canvas.hud.text(match.banner, middle, 220, size=24, anchor=(0.5, 0), shadow=True)
        for _, kicker, at in self.world.query(Kicker, c.Position):
            canvas.box(at.x, at.y + 28, 24 * kicker.power, 3, "#ffe15a", filled=True)


def place_of(player: int) -> tuple[float, float]:
    back = 110 + 60 * (player // 2)
    return WIDTH / 2 - 12 + (back if player % 2 else -back), GRASS


def build_pitch(world: World) -> None:
    def wall(x: float, y: float, shape: Box | Polygon, color: str = "#00000000") -> None:
        world.spawn(c.Position(x, y), c.Collider(shape, friction=0.5), c.Static(), c.Fill(color))

    for x, height in ((-40, 110), (120, 70), (250, 130), (370, 90), (500, 120)):
        hill = Polygon([(0, 0), (200, 0), (115, height), (85, height)])
        world.spawn(c.Position(x, GRASS), c.Fill("#35588a", hill, z=-2), c.Decoration())
    stars = [Box(1 + n % 2, 1 + n % 2, offset=(n * 97 % 640, n * n * 53 % 641)) for n in range(160)]
    world.spawn(c.Position(0, 90), c.Fill("#c9d8ff", Compound(stars), z=-3), c.Decoration())
    wall(0, -50, Box(WIDTH, GRASS + 50), "#3d8b52")
    for x in range(0, WIDTH, 60):
        world.spawn(c.Position(x + 15, 0), c.Fill("#4a9e5e", Box(30, GRASS), z=1), c.Decoration())
    wall(0, HEIGHT + 60, Box(WIDTH, 50))
    for team, (edge, way) in enumerate([(0, 1), (WIDTH, -1)]):
        wall(edge - 25 - 25 * way, 0, Box(50, HEIGHT + 60))
        roof = Polygon([(0, 0), (way * GOAL_DEPTH, 0), (way * GOAL_DEPTH, 3), (0, 16)])
        wall(edge, GRASS + GOAL_HEIGHT, roof, "#e8ecf5")
        mesh = Image.from_text("####\n#...\n#...\n#...", {"#": [*TEAMS.values()][team]})
        mouth = Box(GOAL_DEPTH - 14, GOAL_HEIGHT, offset=(min(way, 0) * (GOAL_DEPTH - 14), 0))
        shown = Box(GOAL_DEPTH, GOAL_HEIGHT, offset=(min(way, 0) * GOAL_DEPTH, 0))
        confetti = c.Particles(color="#ffe15a", speed=260, angle=90 - 50 * way, spread=70)
        net = Net(1 - team), c.Fill("white", shown, image=mesh, z=-1), confetti
        world.spawn(c.Position(edge, GRASS), c.Collider(mouth, sensor=True), c.Static(), *net)


def build(players: int = 2) -> World:
    view = RenderSystem(SCREEN, background="black")
    world = World([Referee(), kick, *platformer_systems((0, -1100)), FacingSystem(), view])
    world.resources[Match] = match = Match()
    build_pitch(world)
    ball = c.body(WIDTH / 2, GRASS + 8, Circle(8), restitution=0.72, friction=0.3)
    looks = c.Sprite(BALL, anchor=(0.5, 0.5), scale=2), c.Particles(speed=140, lifetime=0.3)
    world.spawn(*ball, c.Spin(damping=0.5), c.GravityScale(0.55), c.Damping(0.85), *looks, Ball())
    for player in range(players):
        dino = c.Character(190, 58, air_jumps=1, duck_height=1, push_speed=190)
        dino.facing = -1 if player % 2 else 1
        world.spawn(
            c.Position(*place_of(player)), c.Collider(Circle(12, offset=(12, 12))), dino, Kicker(),
            c.Sprite(DINO, scale=2, tint=[*TEAMS.values()][player % 2]), c.Facing(),
            c.Controls(player),
        )  # fmt: skip

    def score(event: ContactEvent) -> None:
        if match.break_left <= 0:
            team = world.get(event.b, Net).scorer
            match.goals[team] += 1
            has_won = match.goals[team] == TO_WIN
            match.banner = f"{[*TEAMS][team]} WINS" if has_won else "GOAL!"
            match.break_left = 4 if has_won else 1.5
            world.get(event.b, c.Particles).burst(80)
            for camera in view.cameras:
                camera.shake(5)
            GOAL.play()

    def bounce(event: ContactEvent) -> None:
        BUMP.play(min(event.speed / 400, 1))

    def send_off(event: PlayerLeft) -> None:
        world.despawn(*(e for e, each in world.query(c.Controls) if each.player == event.player))

    world.on("enter", score, between=(Ball, Net))
    world.on("enter", bounce, between=(Ball, None))
    world.on(PlayerLeft, send_off)
    return world


def add_cameras(world: World, players: list[int]) -> None:
    """A part of the screen for each of these, which keeps the ball in view, and a map."""
    dinos = {each.player: entity for entity, each in world.query(c.Controls)}
    share, gap = 1 / len(players), 0.004 * (len(players) - 1)
    for n, player in enumerate(players):
        camera = c.Camera(
            zoom=1.3, follow=[dinos[player], world.single(Ball)[0]], smoothing=0.25, margin=60,
            bounds=(0, 0, WIDTH, 9 * HEIGHT), viewport=(n * (share + gap), 0, share - gap, 1),
            background="#1f3560",
        )  # fmt: skip
        world.spawn(camera, c.Decoration())
    whole = c.Camera(WIDTH / 2, 75, zoom=0.2, viewport=(0.4, 0.9, 0.2, 0.085), background="#111c33")
    world.spawn(whole, c.Decoration())


class Status(System):
    presentation = True

    def __init__(self, session: Session) -> None:
        self.session = session

    def draw(self, canvas: Canvas) -> None:
        if missing := self.session.waiting_for:
            canvas.hud.text(f"Waiting for player {missing[0]}", SCREEN[0] / 2, 10, anchor=(0.5, 0))


def main(arguments: list[str]) -> None:
    app = App(title="Dino Ball")
    for player, keys in enumerate(KEYS):
        for (action, on_pad), key in zip(PAD.items(), keys, strict=True):
            app.bind(action, key, *on_pad, player=player)
    if arguments:
        link = Udp(arguments[1:], player=int(arguments[0]))
        with Session(build(link.players), link, game="Dino Ball 1") as session:
            add_cameras(session.world, [link.player])
            session.world.systems.append(Status(session))
            app.push(session)
            app.run()
    else:
        add_cameras(world := build(), [0, 1])
        app.push(world)
        app.run()


if __name__ == "__main__":
    main(sys.argv[1:])
