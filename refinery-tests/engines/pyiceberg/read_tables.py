"""Each line of input is Python code as a JSON string, which leaves an Arrow table in `rows`.

It gets a line of JSON with those rows, or with its error. Its variables stay for the next.
"""

import base64
import json
import sys
import traceback


def text(value):
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)


variables = {}
for line in sys.stdin:
    try:
        exec(json.loads(line), variables)
        rows = variables.pop("rows")
        answer = {"columns": rows.column_names, "rows": rows.to_pylist(maps_as_pydicts="strict")}
    except Exception:
        answer = {"error": traceback.format_exc()}
    print(json.dumps(answer, default=text), flush=True)
