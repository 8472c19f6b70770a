"""Patent Grove's dashboard."""

from ui.explore.address import carry_address
from ui.navigation import run_current_page

carry_address()
run_current_page()
