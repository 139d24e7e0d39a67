"""The fixed sizes of the runner, in world pixels."""

DT = 1 / 60
PIXEL = 3  # World pixels to one pixel of art.
WIDTH, HEIGHT = 960, 540
DINO_WIDTH, DINO_HEIGHT, DUCK_HEIGHT = 54, 60, 33
LEAD = 150  # From the left of the screen to the dino.
SIGHT = WIDTH - LEAD - DINO_WIDTH  # From its nose to the right of the screen.
GROUND_LEVEL = 141  # The mean, above the bottom of the screen.
GROUND_DEPTH = 264
PLATFORM_DEPTH = 18
PX_PER_POINT = 40

# Collision layers.
DINO, SOLID, HAZARD, PIT, UNDER_PLATFORM = 1, 2, 4, 8, 16
DEADLY = HAZARD | PIT | UNDER_PLATFORM

# Bits of what a player presses.
JUMP, DOWN = 1, 2

# Courses lie in lanes, one above another. Every y is from 2**21 to 2**22, where floats are evenly
# spaced, so sums round alike in every lane and a course's result does not depend on its lane.
LANE_HEIGHT = 2048
FIRST_LANE = 2**21 + 512
MAX_LANES = 2**21 // LANE_HEIGHT
