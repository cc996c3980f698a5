"""Studies in which people ask, compare and answer anchor questions."""

from pages.components.session import require_user
from pages.components.study.owner_page import owner_page

owner_page(require_user(), on_articles=True)
