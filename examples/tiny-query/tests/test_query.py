import unittest

from tiny_query import query

ROWS = [{"id": 1, "age": 41, "pets": 0}, {"id": 2, "age": 7, "pets": 2}, {"id": 3, "age": 30, "pets": None}]


class QueryTest(unittest.TestCase):
    def test_conditions(self):
        for condition, ids in [
            ("age > 30", [1]),
            ("NOT age > 30", [2, 3]),
            ("age < 10 OR age > 10 AND pets = 0", [1, 2]),
            ("(age < 10 OR age > 10) AND pets = 0", [1]),
            ("pets <> 0", [2]),
        ]:
            self.assertEqual(query(f"SELECT id WHERE {condition}", ROWS), [(id,) for id in ids])

    def test_malformed_queries(self):
        for sql in ["id", "SELECT", "SELECT id WHERE (age = 1", "SELECT id WHERE age + 1"]:
            self.assertRaises(ValueError, query, sql, ROWS)
