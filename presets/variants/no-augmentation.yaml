# Mirroring alone. Needs trunk.cached to be 0.
augment: {warp: 0, colour: 0}
