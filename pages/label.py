"""Studies in which people label models' answers."""

from pages.components.session import require_user
from pages.components.study.owner_page import owner_page

owner_page(require_user(), on_articles=False)
