import threading

from ecs_dino import World
from ecs_dino.graphics import context, render


def test_a_texture_dropped_on_another_thread_is_freed_by_the_next_frame(gl):
    render(world := World())
    with context.current():
        from pyglet.gl import glIsTexture

        from ecs_dino.graphics.gl_objects import Texture

        textures = [Texture(2, 2)]
        name = textures[0].id
        (thread := threading.Thread(target=textures.clear)).start()
        thread.join()
        assert glIsTexture(name)
        render(world)
        assert not glIsTexture(name)
