"""${message}"""

import sqlalchemy as sa
from alembic import op
${imports if imports else ""}
revision = ${repr(up_revision)}
down_revision = ${repr(down_revision)}


def upgrade() -> None:
    # Drop the views before a table is rebuilt, and create them again afterwards.
    ${upgrades if upgrades else "pass"}
