import os

os.environ["PLAYGROUND_OFFLINE"] = "1"  # a public host's speed is not ours to measure
