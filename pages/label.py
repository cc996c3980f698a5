"""Studies in which people label models' answers."""

from pages.components.session import require_user
from pages.components.study.desk import study_desk

study_desk(require_user(), ["label"])
