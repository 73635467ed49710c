"""The process around the command. A linter starts on every commit, so starting and ending must be cheap."""

import gc


def start() -> int:
    gc.disable()  # what is imported lives to the end, so collecting meanwhile only costs time
    from chipgate_cli.main import main

    code = main()
    gc.freeze()  # and so does a last collection on the way out
    return code


if __name__ == "__main__":
    raise SystemExit(start())
