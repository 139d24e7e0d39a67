"""Endless courses: a moving view, what it leaves behind, and who runs along."""

from dataclasses import KW_ONLY

from ecs_dino import checked, component
from ecs_dino.checks import finite, non_negative, positive, whole


@component(sealed=True)
class View:
    """The part of a course that is in play. `ScrollSystem` moves it to the right.

    A world can hold any number of views, each with a course of its own.

    Args:
        x: Its left edge.
        y: Its bottom edge.
        width: In px.
        speed: In px/s.
        acceleration: In px/s².
        top_speed: Where the acceleration stops.
        behind: How far past the left edge a `Scrolling` entity lives on, in px.
    """

    x: float = checked(finite, default=0.0)
    y: float = checked(finite, default=0.0)
    width: float = checked(positive, default=800.0)
    speed: float = checked(non_negative, default=300.0)
    _: KW_ONLY
    acceleration: float = checked(non_negative, default=0.0)
    top_speed: float = checked(non_negative, default=1000.0)
    behind: float = checked(non_negative, default=100.0)


@component(sealed=True)
class Scrolling:
    """Has `ScrollSystem` despawn this entity once a view has left it behind, or is gone.

    Args:
        course: The entity with the `View`.
        reach: How far this entity extends to the right of its Position, in px.
    """

    course: int = checked(whole)
    reach: float = checked(finite, default=0.0)


@component(sealed=True)
class AutoRun:
    """Has `ScrollSystem` run this Character along with a view, by setting its speed and `move`.

    Args:
        course: The entity with the `View`.
        lead: Where it runs, in px from the view's left edge.
    """

    course: int = checked(whole)
    lead: float = checked(finite, default=100.0)
