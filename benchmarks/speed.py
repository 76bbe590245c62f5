"""Every speed and memory figure, beside its peer in the same run. It takes over an hour on two cores.

python benchmarks/speed.py [PART]...
"""

import pkgutil
import sys
import tempfile
from pathlib import Path

PARTS = {
    "inference": "inference:inference",
    "attach": "inference:attached",
    "refresh": "refresh_scale:against_pandas",
    "scale": "refresh_scale:scale",
    "plan": "plan_scale:large_plan",
    "months": "refresh_scale:months",
    "metrics": "uplift_scale:metrics",
    "learners": "uplift_scale:learners",
    "fit": "uplift_scale:fit",
    "load": "load_speed:from_postgres",
    "spark": "spark_scale:spark",
}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= PARTS.keys():
        sys.exit(f"The parts are: {', '.join(PARTS)}.")
    for part in sys.argv[1:] or PARTS:
        print(f"== {part}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            pkgutil.resolve_name(PARTS[part])(Path(folder))
