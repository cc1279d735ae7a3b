import json
import sys

from tiny_query import query

request = json.load(sys.stdin)
print(query(request["sql"], request["rows"]))
