"""The tolerances and limits that geometry and physics share, with their units and reasons."""

# px. Shapes this near to touching count as touching, so that rounding cannot decide an overlap.
ROUNDING = 1e-9
TIME_TOLERANCE = 1e-9  # Seconds. Sixty steps of 1/60 leave a trace of a second that counts as none.
# px. A moving shape that would sink no deeper than this has only grazed a corner, and passes.
GRAZE = 0.01
# px. Pairs this close become contacts before they meet, so one push can pass through a pile.
# It must be at least EXIT_DISTANCE.
CONTACT_MARGIN = 0.5
# px. Solids enter when this close and exit when that far: the gap keeps a resting body quiet.
ENTER_DISTANCE = 0.05
EXIT_DISTANCE = 0.5
# px. A body this deep in a shape of several pieces leaves by the shortest way out of them all.
BURIED = 1.0
# px. A body that starts a step deeper than this in a one-way platform is passing through it.
ONE_WAY_DEPTH = 0.5
# The least upward part of a normal that makes it the top of a one-way platform.
ONE_WAY_NORMAL = 0.2

# A tower of 20 boxes dips 3 px on being spawned with 8, and 9 px with 4.
SUBSTEPS = 8
# A body that bears this many times its weight, or meets one this much heavier, needs more sweeps.
HEAVY_LOAD = 24.0
# px/s². With no gravity, this stands in for it when a load is judged.
USUAL_PULL = 500.0
# Passes that move overlapping bodies apart, and the share of the overlap that each removes.
PUSH_OUT_PASSES = 2
PUSH_OUT_SHARE = 0.8
# px. Dynamic bodies are left to overlap this much; pushing them fully apart keeps a pile astir.
RESTING_OVERLAP = 0.02
# px/s. Two overlapping bodies part no faster. It moves them without giving them velocity.
PUSH_OUT_SPEED = 120.0
# px/s. A wall cannot give way, and one that the game moves must outrun what it pushes.
WALL_PUSH_OUT_SPEED = 1200.0
# Steps. A hit no faster than this many steps of falling does not bounce, so a ball comes to rest.
BOUNCE_STEPS = 2.0
# Bounces that share a body disturb each other, and so are solved over again.
BOUNCE_PASSES = 16
# px. Whatever shoves a body, it sinks no further than this into a wall.
WALL_SINK = 0.5
# A body may sleep once no part of it has moved faster than this many px/s, for this many seconds.
SLEEP_SPEED = 2.0
SLEEP_TIME = 0.5
# px. A moving body's box in the query trees is this much larger, so most steps leave it in place.
TREE_MARGIN = 8.0

# px. A character stops this short of a surface, so that rounding never leaves it inside.
SKIN = 1e-6
# px. GRAZE for a character. Nothing presses it into the floor, so it can be held more exactly.
CHARACTER_GRAZE = 1e-4
# px. A character this close above a surface stands on it.
FOOTING = 0.05
# The least upward part of a normal at which a character rides a dynamic body, not blocks it.
RIDING_NORMAL = 0.5
# px. A character this close beside a wall touches it.
WALL_REACH = 0.5
# The most upward or downward part of a wall's normal: it may lean by 15 degrees.
WALL_NORMAL = 0.26
# px. A character pressed this far into a moving solid is crushed.
CRUSH_DEPTH = 0.5

MAX_VERTICES = 2048
MAX_MASK_SIDE = 4096
# Convex pieces in one shape; a mask has one for each rectangle that it splits into.
MAX_PIECES = 250_000
MAX_NESTING = 32
MAX_PAIRS = 4_000_000  # From one index.
# Pairs or contacts in a step. A dense pile has three for each body, and each takes 0.6 kB.
MAX_CONTACTS = 1_000_000
