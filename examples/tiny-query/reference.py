"""Reads {"sql": ..., "rows": [...]} on standard input, and prints SQLite's answer."""

import json
import re
import sqlite3
import sys

request = json.load(sys.stdin)
columns = list(request["rows"][0])
database = sqlite3.connect(":memory:")
database.execute(f"CREATE TABLE t ({', '.join(columns)})")
database.executemany(f"INSERT INTO t VALUES ({', '.join(':' + name for name in columns)})", request["rows"])
print(database.execute(re.sub(r" WHERE |$", r" FROM t\g<0>", request["sql"], count=1)).fetchall())
