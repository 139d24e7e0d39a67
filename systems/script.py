"""Plays scripts."""

from ecs_dino import TIME_TOLERANCE, System
from ecs_dino.components import Decoration, Tween

from ..components.script import Cue, Script


class ScriptSystem(System):
    """Plays every `Script`. Time left over from one of its steps goes to the next."""

    runs = (Script,)

    def process(self, dt: float) -> None:
        for entity, script in self.world.query(Script):
            script._waited += dt
            for _ in script.steps:  # At most one lap, however short its waits.
                if not (self._holds(entity, script) and self._advance(entity, script)):
                    break
            else:
                script._waited = min(script._waited, dt)

    def _advance(self, entity: int, script: Script) -> bool:
        """Returns whether its present step has ended."""
        step = script.steps[script.index]
        seconds = step if isinstance(step, float) else 0.0
        if isinstance(step, tuple):
            seconds = max(tween.delay + tween.seconds for tween in step)
            self._play_tweens(entity, script, step)
        if script._waited < seconds - TIME_TOLERANCE:
            return False
        script._waited, script._playing = max(script._waited - seconds, 0.0), []
        script.index = (script.index + 1) % len(script.steps)
        if isinstance(step, str):
            self.world.emit(Cue(step, entity))
        elif callable(step):
            step()
        if not (script.index or script.loop):
            self._retire(entity, script)
        return True

    def _play_tweens(self, entity: int, script: Script, tweens: tuple[Tween, ...]) -> None:
        script._playing = script._playing or [tween.__rewound__() for tween in tweens]
        for tween in script._playing:
            if not tween.is_played_out:
                tween.elapsed = script._waited
                tween.apply_to_world(self.world, entity)

    def _holds(self, entity: int, script: Script) -> bool:
        """A step of its own may have replaced it."""
        return self.world.has(entity, Script) and self.world.get(entity, Script) is script

    def _retire(self, entity: int, script: Script) -> None:
        if self._holds(entity, script):
            self.world.remove(entity, Script)
            if all(type(each) is Decoration for each in self.world.components(entity)):
                self.world.despawn(entity)
