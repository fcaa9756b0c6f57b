"""Running another program."""

import os
import subprocess
import sys


def run(*command: object, **environment: str) -> str:
    """Gives all that it printed, and shows that only if it fails."""
    words = [str(word) for word in command]
    done = subprocess.run(
        words, env=os.environ | environment, capture_output=True, text=True, check=False
    )
    if done.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done.stdout + "\0" + done.stderr
