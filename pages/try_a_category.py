"""Try one more category on the landscape, without storing anything."""

from ui.encoder_fallback import require_map_data
from ui.explore.frame import explore
from ui.navigation import require_project
from ui.try_a_category import trial_section

project = require_project()
view = explore(project)
trial_section(view.landscape, require_map_data(project, view))
