"""Studies in which people ask, compare and answer anchor questions."""

from pages.components.session import require_user
from pages.components.study.desk import study_desk

study_desk(require_user(), ["ask", "similarity", "answer"])
