"""Try one more category on the landscape, without storing anything."""

from ui.explore.frame import explore
from ui.explore.space import require_space
from ui.navigation import require_project
from ui.try_a_category.scratch import scratch_section

project = require_project()
landscape = explore(project).landscape
scratch_section(landscape, require_space(project, landscape))
