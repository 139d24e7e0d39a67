"""`python -m ecs_dino` is `ecs-dino`."""

from ecs_dino.cli import main

if __name__ == "__main__":
    main()
