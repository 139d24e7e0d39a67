"""Runs first in a frozen game, so that a crash leaves a log in the player's data folder."""


def _log_crashes() -> None:  # It shares its globals with the game's script.
    import contextlib
    import os
    import platform
    import sys
    import time
    import traceback

    import platformdirs

    def on_crash(kind: type[BaseException], error: BaseException, _: object) -> None:
        details = "".join(traceback.format_exception(error))
        name, notice = os.path.basename(sys.executable).removesuffix(".exe"), ""
        is_fault = not issubclass(kind, KeyboardInterrupt)  # pyglet's are not all Exceptions.
        # The player can act on this one's message, and would lose it in a traceback.
        advice = f"{error} " if kind.__name__ == "DisplayError" else ""
        if is_fault:
            with contextlib.suppress(OSError):
                file = platformdirs.user_data_path(name, False, ensure_exists=True) / "crash.log"
                with file.open("a", encoding="utf-8", errors="backslashreplace") as log:
                    print(time.strftime("%Y-%m-%d %H:%M:%S on"), platform.platform(), file=log)
                    print(details, file=log)
                ui = sys.modules.get("ecs_dino.ui")  # The game may have crashed before that.
                tr = ui.tr if ui else str.format
                crashed = advice or tr("{name} has crashed.", name=name) + " "
                notice = crashed + tr("The details are in {file}", file=file)
            with contextlib.suppress(Exception):  # There may be no log to put it beside.
                recorded = sys.modules["ecs_dino.files.deck"].deck().recorded
                if recorded.items:
                    recorded.write(file.with_suffix(".rec"))
        if sys.stderr is not None:
            print((notice or advice) if advice else details + notice, file=sys.stderr, flush=True)
        if sys.platform == "win32":  # There is no console, and PyInstaller's dialog would wait.
            if is_fault and not os.environ.get("ECS_DINO_HEADLESS_STEPS"):
                import ctypes  # Only here: a trial must end even if this is what was missing.

                ctypes.windll.user32.MessageBoxW(None, notice or advice or details, name, 0x10)
            os._exit(1)

    sys.excepthook = on_crash


_log_crashes()
del _log_crashes
