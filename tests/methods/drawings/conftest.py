from tests.stand_ins.sketches import drawn_project, synthetic, tiny_dinov2  # noqa: F401 (fixtures)
