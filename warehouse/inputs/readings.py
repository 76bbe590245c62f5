"""Remember how a table's files were read, so that later ones are read alike."""

import dataclasses
import json

from liftdb.loader import Reading
from liftdb.store.session import Session


def recall(session: Session, table: str) -> Reading:
    return Reading(**json.loads(session.value("load/readings.recall", table=table.casefold()) or "{}"))


def remember(session: Session, table: str, reading: Reading) -> None:
    session.run("load/readings.remember", table=table.casefold(), reading=json.dumps(dataclasses.asdict(reading)))
